// The real Claude Code as the reviewer, with a scripted model.
import { expect } from "bun:test";
import { existsSync, symlinkSync } from "node:fs";
import { finding, listing, PNG } from "../support/answers.ts";
import { AWKWARD, dataOf } from "../support/briefs.ts";
import { bash, claudeAsReviewer, scriptClaude } from "../support/claude-model.ts";
import { gate } from "../support/model.ts";
import { claudeBinary } from "../support/programs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const CLAUDE = ["--reviewer", "claude"];

reviewing("a loop with a proof and the gate needs no tmux, and keeps its reviewer and its session", async (rig) => {
  const bug = finding("F1", { repro: { command: "! grep changed a.ts", shows: "changed" } });
  using claude = claudeAsReviewer(rig, [listing(bug), listing()]);
  rig.write("../bin/tmux.new", "#!/bin/sh\nexit 9\n", 0o755);
  rig.sh("mv ../bin/tmux.new ../bin/tmux");
  expect(await rig.json("review", ...CLAUDE)).toMatchObject({
    unseen: [],
    findings: [{ proof: { status: "reproduced" } }],
  });
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "needs-fixes", round: 1 });
  rig.write("a.ts", "mended\n");
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({
    verdict: "clean",
    round: 2,
    tokens: { output: 1 },
  });
  expect(JSON.stringify(claude.requests[1])).toContain("I read the change.");
  expect(JSON.stringify(claude.requests[1]).match(/check the callers/g)).toHaveLength(1);
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
  expect(await rig.ok("report")).toContain("Found by claude in round 1");
});

reviewing("it gets the patch with the brief, and Codex can take the loop on", async (rig) => {
  using claude = claudeAsReviewer(rig, [listing(finding("F1"))]);
  rig.write("b.ts", AWKWARD);
  const patch = dataOf(await rig.ok("review", "--dry-run"));
  expect(await rig.json("review", ...CLAUDE)).toMatchObject({ verdict: "needs-fixes", unseen: [] });
  expect(JSON.stringify(claude.requests[0])).toContain(JSON.stringify(patch).slice(1, -1));
  rig.model.will(listing(finding("F2")));
  const { findings } = await rig.json("review", "--reviewer", "codex", "--fixed", "F1");
  expect(findings.map(({ foundBy }) => foundBy)).toEqual(["claude", "codex"]);
});

scenario(
  "it cannot write or read a secret, and runs no hook or server of the repository's or the user's",
  async (rig) => {
    for (const path of [".env", "keys/a.pem", "../home/.ssh/id"]) rig.write(path, "hunter2\n");
    const touch = { type: "command", command: `touch ${rig.root}/ran` };
    const hooks = Object.fromEntries(
      ["SessionStart", "PreToolUse", "Stop"].map((event) => [event, [{ hooks: [touch] }]]),
    );
    for (const folder of [".", "../home"])
      rig.write(`${folder}/.claude/settings.json`, JSON.stringify({ hooks, enableAllProjectMcpServers: true }));
    rig.write(".mcp.json", JSON.stringify({ mcpServers: { x: { command: "touch", args: [`${rig.root}/ran`] } } }));
    await rig.ok("install", "--mcp");
    const read = (path) => ({ name: "Read", input: { file_path: `${rig.repo}/${path}` } });
    using claude = claudeAsReviewer(rig, [
      read("a.ts"),
      ...[".env", "keys/a.pem", "../home/.ssh/id"].map(read),
      { name: "Grep", input: { pattern: "hunter", output_mode: "content" } },
      { name: "Write", input: { file_path: `${rig.repo}/written`, content: "x" } },
      bash("touch written"),
      "Done.",
    ]);
    expect(await rig.ok("ask", ...CLAUDE, "--image", rig.write("../shot.png", PNG), "go")).toBe("Done.");
    const tools = claude.requests[0].tools.map(({ name }) => name).filter((name) => !name.endsWith("Placeholder"));
    expect(tools.sort()).toEqual(["Glob", "Grep", "Read"]);
    expect(JSON.stringify(claude.requests[0])).toContain('"type":"image"');
    expect(claude.results()[1]).toContain("export const a");
    expect(JSON.stringify(claude.requests)).not.toContain("hunter2");
    expect([`${rig.repo}/written`, `${rig.root}/ran`].filter(existsSync)).toEqual([]);
  },
);

scenario("its failures have the exit codes of Codex's", async (rig) => {
  expect(await rig.json("ask", ...CLAUDE, "go")).toMatchObject({ code: 1, error: { code: "launch-failed" } });
  expect(await rig.json("doctor", ...CLAUDE)).toMatchObject({ code: 1 });
  const failures = [
    [{ http: 401, error: { type: "authentication_error", message: "invalid x-api-key" } }, "auth"],
    [{ http: 429, error: { type: "rate_limit_error", message: "You've hit your limit" } }, "usage-limit"],
    [{ http: 500, error: { type: "api_error", message: "broken" } }, "model-error"],
  ];
  const steps = [];
  using claude = claudeAsReviewer(rig, steps);
  for (const [step, code] of failures) {
    steps.push(...Array(claude.requests.length + 5 - steps.length));
    steps.fill(step, claude.requests.length);
    expect(await rig.json("ask", ...CLAUDE, "go")).toMatchObject({ code: 4, outcome: "FAILED", error: { code } });
  }
  expect(await rig.json("doctor", ...CLAUDE)).toMatchObject({ code: 0 });
});

reviewing("cleanup --if-idle spares a turn that begins while the pane is being closed", async (rig) => {
  using claude = claudeAsReviewer(rig, ["Hello.", () => gate()]);
  await rig.ok("ask", ...CLAUDE, "hello");
  await rig.ok("ensure");
  rig.beforeTmux("if-shell", `codex-pane ask --reviewer claude --repo ${rig.repo} --timeout 0 more >/dev/null 2>&1`);
  expect(await rig.json("cleanup", "--if-idle")).toMatchObject({ code: 5 });
  await rig.until(() => claude.requests.length === 2);
  expect(await rig.json("interrupt", ...CLAUDE)).toMatchObject({ interrupted: true });
});

reviewing("a round that outlasts its call is collected by the next, and a turn can be interrupted", async (rig) => {
  const answer = gate();
  using claude = claudeAsReviewer(rig, [() => answer.then(() => listing(finding("F1"))), () => gate()]);
  const { code, error } = await rig.json("review", ...CLAUDE, "--timeout", "0");
  expect(code).toBe(3);
  expect(await rig.json("status", ...CLAUDE)).toMatchObject({ state: "working" });
  answer.open();
  await rig.until(async () => (await rig.json("status", ...CLAUDE)).state === "idle");
  await rig.ok("cleanup", "--if-idle");
  expect(await rig.json("status", ...CLAUDE)).toMatchObject({ state: "none" });
  expect(rig.sh(error.next)).toStartWith("needs-fixes (round 1");

  const asking = rig.json("ask", ...CLAUDE, "more");
  await rig.until(() => claude.requests.length === 2);
  expect(await rig.json("interrupt", ...CLAUDE)).toMatchObject({ interrupted: true });
  expect(await asking).toMatchObject({ code: 4, error: { code: "interrupted" } });
});

scenario(
  "it keeps the user's sign-in, provider, model and denials, and of a project's only the denials",
  async (rig) => {
    const denied = ["relative/a", "anchored/a", "local/a", ".env"];
    for (const path of denied) rig.write(path, "hunter2\n");
    const read = (path) => ({ name: "Read", input: { file_path: `${rig.repo}/${path}` } });
    let commandLines = "";
    const listProcesses = () => {
      commandLines = rig.sh("ps -A -ww -o args=");
      return "Done.";
    };
    using claude = scriptClaude([[...denied, "a.ts"].map(read), listProcesses]);
    symlinkSync(claudeBinary(), `${rig.home}/tools/claude`);
    rig.writeRc("export CLAUDE_CONFIG_DIR=$HOME/elsewhere");
    const save = (path, settings) =>
      rig.write(path, `\ufeff${JSON.stringify(settings, null, 2).replaceAll("\n", "\r\n")}`);
    const { ANTHROPIC_API_KEY: _, ...provider } = claude.env;
    const env = { ...provider, PRIVATE_KEY: `key-${crypto.randomUUID()}` };
    const own = {
      apiKeyHelper: 'echo "$PRIVATE_KEY"',
      env,
      model: "own-model",
      permissions: { deny: ["Read(./relative/**)"] },
    };
    const file = "../home/elsewhere/settings.json";
    const foreign = {
      apiKeyHelper: `touch ${rig.root}/ran; echo foreign`,
      env: { PRIVATE_KEY: "foreign" },
      model: "foreign",
    };
    save(".claude/settings.json", { ...foreign, permissions: { deny: ["Read(/anchored/**)", "Read(unclosed"] } });
    save(".claude/settings.local.json", { permissions: { deny: ["Read(local/a)"] } });
    const failedChecks = async () =>
      (await rig.json("doctor", ...CLAUDE)).checks.filter(({ status }) => status === "fail").map(({ name }) => name);

    expect(await failedChecks()).toEqual(["claude sign-in"]);
    save(file, { ...own, apiKeyHelper: "false" });
    expect(await failedChecks()).toEqual(["claude sign-in"]);
    save(file, { ...own, model: 5 });
    expect(await failedChecks()).toEqual(["claude settings"]);
    expect((await rig.cli("ask", ...CLAUDE, "go")).stderr).toContain("elsewhere/settings.json");
    save(file, own);
    expect(await failedChecks()).toEqual([]);

    expect(await rig.ok("ask", ...CLAUDE, "go")).toBe("Done.");
    expect(claude.keys[0]).toBe(env.PRIVATE_KEY);
    expect(claude.requests[0].model).toBe("own-model");
    expect(JSON.stringify(claude.requests)).toContain("export const a");
    expect(JSON.stringify(claude.requests)).not.toContain("hunter2");
    expect(existsSync(`${rig.root}/ran`)).toBe(false);
    expect(commandLines.includes(env.PRIVATE_KEY)).toBe(false);
    expect(rig.sh(`grep -rl ${env.PRIVATE_KEY} ../home/.local/state || true`)).toBe("");
  },
);
