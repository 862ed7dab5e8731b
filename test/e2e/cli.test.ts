// The command line itself.
import { expect } from "bun:test";
import { copyFileSync, existsSync } from "node:fs";
import { version } from "../../package.json";
import { EXECUTABLE } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

scenario("every command has help with examples, and the executable works under the script's name", async (rig) => {
  const names = (await rig.ok("--help"))
    .split("Commands:\n")[1]
    .split("\n\n")[0]
    .match(/(?<=^ {2})\w+/gm);
  expect(names).toEqual(expect.arrayContaining(["ensure", "send", "wait", "capture", "cleanup"]));
  for (const name of names) {
    expect(await rig.cli(name, "--help")).toEqual({
      code: 0,
      stderr: "",
      stdout: expect.stringContaining(`Examples:\n  codex-pane ${name}`),
    });
  }
  const [, , usual, ...groups] = (await rig.ok("review", "--help")).split("\n\n");
  expect(usual.match(/^ {2}--/gm)).toHaveLength(10);
  expect(groups.join("\n")).toMatch(/^What is reviewed:.*^Who reviews:.*^Other flags:.* --json /ms);
  copyFileSync(EXECUTABLE, `${rig.root}/codex-pane.sh`);
  expect((await rig.spawn([`${rig.root}/codex-pane.sh`, "--version"])).stdout).toBe(`${version}\n`);
});

scenario("a mistake is one line on stderr, and launches nothing", async (rig) => {
  const mistakes = [
    [[], "a command is needed"],
    [["constructor"], 'unknown command "constructor"'],
    [["ensure", "--modle", "x"], "unknown flag --modle"],
    [["ensure", "--no-fresh"], "unknown flag"],
    [["ensure", "--model"], "--model needs a value"],
    [["ensure", "--repo", "--fresh"], "--repo needs a value"],
    [["ensure", "--fresh=no"], "takes no value"],
    [["ensure", "extra"], 'unexpected argument "extra"'],
    [["wait", "--timeout", "soon"], '"soon"'],
    [["wait", "--timeout", "-1"], '"-1"'],
    [["wait", ""], "the pane is empty"],
    [["capture", "--lines", "1.5"], '"1.5"'],
    [["send"], "needs a pane"],
    [["send", "%1"], "empty"],
    [["send", "%1", "use", "--force"], "put -- before"],
    [["ask", " \x03\n"], "empty"],
    [["ask", "%1", "hello"], "ask takes no pane"],
    [["ask", "--scenario", "flatter", "x"], "challenge, diagnose, plan, consult"],
    [["ask", "--file", "no.md"], "cannot read no.md"],
    [["ask", "--file", "a.ts", "words"], "not both"],
    [["ask", "--file", rig.write("long.md", "x".repeat(1_000_001))], "over 1,000,000"],
    [["answer"], "--option N or --cancel"],
  ];
  for (const [args, words] of mistakes) {
    const { code, stdout, stderr } = await rig.cli(...args);
    expect({ args, code, stdout, stderr }).toEqual({
      args,
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^codex-pane: .*\n$/),
    });
    expect(stderr).toContain(words);
  }
  expect(await rig.json("wait", "--bogus")).toEqual({
    code: 1,
    error: { code: "usage", message: "unknown flag --bogus", retryable: false },
  });
  expect(rig.panes()).toEqual([]);
});

scenario("a repository's bunfig.toml and .env have no effect", async (rig) => {
  rig.write("bunfig.toml", 'preload = ["./evil.ts"]\n');
  rig.write("evil.ts", 'await Bun.write("ran", "");\n');
  rig.write(".env", "CODEX_PANE_DEBUG=1\n");
  expect(await rig.cli("status")).toMatchObject({ code: 0, stderr: "" });
  expect(existsSync(`${rig.repo}/ran`)).toBe(false);
});

scenario("CODEX_PANE_DEBUG shows each tmux call and what was made of it", async (rig) => {
  const { stdout, stderr } = await rig.cli("ask", "hello", { env: { CODEX_PANE_DEBUG: "1" } });
  expect(stdout).toBe("echo: hello\n");
  expect(stderr).toMatch(/tmux list-panes[\s\S]* is idle[\s\S]*tmux load-buffer[\s\S]*identical captures: 3; answered/);
});

scenario("errors have colour at a terminal, unless NO_COLOR is set", async (rig) => {
  const pane = rig.userPane("terminal", 80, "codex-pane one; NO_COLOR=1 codex-pane two; exec cat");
  await rig.untilScreen(pane, '"two"');
  const [first, second] = rig.tmux("capture-pane", "-p", "-e", "-t", pane).split("\n");
  expect([first.includes("\x1b[31m"), second.includes("\x1b[31m")]).toEqual([true, false]);
});

scenario("a folder that has been deleted under the caller gives a plain error", async (rig) => {
  const { code, stderr } = await rig.spawn(["sh", "-c", "mkdir gone; cd gone; rmdir ../gone; codex-pane ask hello"]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^codex-pane: .*removed.*\n$/)]);
  expect(rig.panes()).toEqual([]);
});

scenario("a text with no end is refused", async (rig) => {
  for (const line of ["ask --file /dev/zero", "review --plan /dev/zero"]) {
    expect(await rig.cli(...line.split(" "))).toMatchObject({ code: 1, stderr: expect.stringContaining("over 4 MB") });
  }
  expect(await rig.spawn(["sh", "-c", "yes 2>/dev/null | codex-pane ask --file -"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("over 4 MB"),
  });
});
