// The main path. The matrix runs this file for every Codex, shell and tmux.
import { expect } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { scenario } from "../support/scenario.ts";

scenario(
  "the five commands make a round in a repository that Codex has never seen",
  { trusted: false },
  async (rig) => {
    const ensured = await rig.cli("ensure");
    const pane = ensured.stdout.trim();
    expect(ensured).toMatchObject({ code: 0, stdout: expect.stringMatching(/^%\d+\n$/) });
    expect(ensured.stderr.match(/trust/g)).toHaveLength(1);
    expect(rig.format(pane, "#{@cwc_role} #{@cwc_launched_by} #{@cwc_repo}")).toBe(`codex codex-pane.sh ${rig.repo}`);
    expect(rig.format(pane, "#{session_name} #{window_name} #{pane_width}x#{pane_height}")).toBe(
      "codex-collab repo 220x50",
    );
    expect(await rig.json("ensure")).toEqual({ code: 0, pane, launched: false });
    expect(await rig.ok("wait", pane)).toBe("DONE");

    rig.model.will("All is **well**.");
    expect(await rig.cli("send", pane, "look", "at", "this")).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(await rig.cli("wait", pane)).toEqual({ code: 0, stdout: "DONE\n", stderr: "" });
    expect(rig.model.messages).toEqual(["look at this"]);
    expect(rig.format(pane, "#{@cwc_baseline}")).not.toBe("");
    expect(await rig.ok("capture", pane)).toContain("All is well.");
    expect(await rig.ok("reply", pane)).toBe("All is **well**.");

    expect(await rig.cli("cleanup", pane)).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(rig.panes()).toEqual([]);
    expect((await rig.cli("cleanup", pane)).code).toBe(0);
  },
);

scenario("ask returns the answer and its facts, from a reviewer that can read and cannot write", async (rig) => {
  rig.model.will({ say: "Looking.", phase: "commentary" }, { run: "cat a.ts; touch written" });
  rig.model.will({ say: "Fine.", phase: "final_answer" });
  expect(await rig.json("ask", "is it fine?")).toEqual({
    ...{ code: 0, pane: "%1", outcome: "DONE", source: "log", dialog: null, reply: "Fine.", model: "scripted" },
    thread: expect.stringMatching(/^[0-9a-f-]{36}$/),
    durationMs: expect.any(Number),
    tokens: { input: 200, cached: 80, output: 20 },
  });
  expect(rig.model.requests[1].toolOutput).toContain("export const a");
  expect(existsSync(`${rig.repo}/written`)).toBe(false);
});

scenario("a failure, an interruption and a crash each lose only their own turn", async (rig) => {
  rig.model.will("one").will({ http: 401 }).will({ say: "half\n\nof\n\na\n\nreply", stall: gate() });
  const { pane, thread } = await rig.json("ask", "first");
  expect(await rig.json("ask", "second")).toMatchObject({ code: 4, outcome: "FAILED", error: { code: "auth" } });

  await rig.ok("send", pane, "third");
  await rig.untilScreen(pane, "half");
  expect(await rig.json("interrupt")).toEqual({ code: 0, pane, interrupted: true });
  expect(await rig.json("wait")).toMatchObject({ code: 4, error: { code: "interrupted" } });

  await rig.killCodex(pane);
  expect(await rig.json("send", pane, "lost")).toMatchObject({ code: 4, error: { code: "exited" } });
  expect(await rig.json("ask", "fourth")).toMatchObject({ pane, thread, reply: "echo: fourth" });
  expect(rig.model.requests.at(-1).userMessages).toContain("first");
});

scenario("an odd path and a long message survive the shell and tmux", async (rig) => {
  const repo = rig.makeRepo(`it's "é" #S #[x] |a,b} $HOME ~ \\ ;`, { trusted: false });
  const message = `!$(touch x) #{pane_id};\n\t${"é 字 ".repeat(5000)}done;`;
  rig.model.will({ run: "pwd" }).will("ok");
  const { pane } = await rig.json("ask", "--repo", repo, message, { env: { LANG: "C", LC_ALL: "C" } });
  expect(rig.model.messages).toEqual([`\u200b${message}`]);
  expect(JSON.parse(rig.model.requests[1].toolOutput)).toContain(repo);
  expect(await rig.json("status", "--repo", repo)).toMatchObject({ pane, repo, state: "idle" });
});

scenario("a review loop converges, with a proof that Node runs", async (rig) => {
  symlinkSync(Bun.which("node"), `${rig.home}/tools/node`);
  const check = 'const got = require("./a.cjs"); console.log("got", got); process.exit(Number(got !== 2))';
  rig.write("a.cjs", "module.exports = 1;\n");
  const repro = { command: `node -e '${check}'`, shows: "got" };
  rig.model.willRead(listing(finding("F1", { file: "a.cjs", repro }))).willRead(listing());
  expect(await rig.json("review")).toMatchObject({
    verdict: "needs-fixes",
    round: 1,
    findings: [{ proof: { status: "reproduced", output: "got 1" } }],
  });
  rig.write("a.cjs", "module.exports = 2;\n");
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({
    verdict: "clean",
    findings: [{ status: "fixed", proof: { status: "passes" } }],
  });
});

scenario("the reviewer has a scratch folder, and can read no secret", async (rig) => {
  rig.write("sub/.env", "hunter2");
  rig.write(`${rig.home}/.ssh/id`, "hunter2");
  rig.model.will({ run: 'cat sub/.env ~/.ssh/id; echo noted >"$TMPDIR/note"; cat "$TMPDIR/note"' }).will("ok");
  expect(await rig.cli("ask", "go")).toEqual({ code: 0, stdout: "ok\n", stderr: "" });
  expect(rig.model.requests[1].toolOutput).toContain("noted");
  expect(rig.model.requests[1].toolOutput).not.toContain("hunter2");
});
