// The whole chain: the real Claude Code and the real Codex, each with a scripted model.
import { expect } from "bun:test";
import { symlinkSync } from "node:fs";
import { writePlugin } from "../../scripts/lib/plugin.ts";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { bash, runClaude, scriptClaude } from "../support/claude-model.ts";
import { gate } from "../support/model.ts";
import { bwrapBinary, claudeBinary, EXECUTABLE, ROOT } from "../support/programs.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const OFFLINE = {
  ANTHROPIC_API_KEY: "scripted",
  ANTHROPIC_BASE_URL: "http://127.0.0.1:9",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};

/** Only the skill's `allowed-tools` permits the Bash call. */
async function expectChain(rig, { skill, executable, flags = [] }) {
  rig.model.will(listing(finding("F1", { file: "auth.ts", title: "Anybody can sign in" })));
  using claude = scriptClaude([
    { name: "Write", input: { file_path: `${rig.repo}/auth.ts`, content: "export const check = () => true;\n" } },
    { name: "Skill", input: { skill } },
    { name: "Bash", input: { command: `${executable} review --intent "Check passwords"` } },
    "Reviewed.",
  ]);
  const argv = [claudeBinary(), "-p", "go", ...flags, "--permission-mode", "default", "--allowedTools", "Skill,Write"];
  const { code, stdout } = await rig.spawn(argv, { env: claude.env, stdin: "" });
  expect([code, stdout]).toEqual([0, "Reviewed.\n"]);

  const [opening, afterEdit, afterSkill, afterReview] = claude.requests.map((request) => JSON.stringify(request));
  expect(opening).toContain("Use it unasked after a substantial code change");
  expect(afterEdit).toContain("auth.ts, a security-sensitive path, has changed");
  expect(afterSkill).toContain(`stands for \`${executable}\``);
  expect(rig.model.messages[0]).toContain("Check passwords");
  expect(afterReview).toMatch(/needs-fixes \(round 1.*auth\.ts:1 Anybody can sign in/);
}

scenario(
  "Claude Code loads the installed skill, gets the hook's suggestion, and receives Codex's verdict",
  async (rig) => {
    const { executable } = await rig.json("install", "--hook");
    await expectChain(rig, { skill: "codex-pane", executable });
  },
);

scenario("the plugin passes strict validation, and carries the same chain", async (rig) => {
  const plugin = `${rig.root}/plugin`;
  writePlugin(ROOT, plugin, { [`${process.platform}-${process.arch}`]: EXECUTABLE });
  expect(
    await rig.spawn([claudeBinary(), "plugin", "validate", plugin, "--strict"], { env: OFFLINE, stdin: "" }),
  ).toMatchObject({ code: 0 });
  const executable = `${plugin}/skills/codex-pane/scripts/codex-pane`;
  await expectChain(rig, { skill: "codex-pane:codex-pane", executable, flags: ["--plugin-dir", plugin] });
});

scenario("an edit through the shell tool is noticed", async (rig) => {
  await rig.ok("install", "--hook");
  using claude = scriptClaude([bash("echo x >auth.ts"), "Done."]);
  await runClaude(rig, claude, "--allowedTools", "Bash");
  expect(JSON.stringify(claude.requests[1])).toContain("security-sensitive");
});

reviewing("in plan mode the hook suggests a review once for a long plan, and Claude can run it", async (rig) => {
  const { executable } = await rig.json("install", "--hook", "--allow");
  const planIn = (request) => /\/[^\s"\\]*\/plans\/[\w-]+\.md/.exec(JSON.stringify(request))[0];
  const write = (lines) => (request) => ({
    name: "Write",
    input: { file_path: planIn(request), content: `# Plan\n${sourceLines(lines)}` },
  });
  rig.model.will(listing(finding("F1")));
  using claude = scriptClaude([
    write(5),
    write(25),
    (request) => bash(`${executable} review --plan ${planIn(request)}`),
    write(30),
    "Done.",
  ]);
  await runClaude(rig, claude, "--permission-mode", "plan");
  const suggestions = claude.requests.map(
    (request) => JSON.stringify(request).split("Before you present this plan").length - 1,
  );
  expect(suggestions).toEqual([0, 0, 1, 1, 1]);
  expect(claude.results()[3]).toContain("Fault F1");
  expect(rig.model.requests).toHaveLength(1);
});

scenario("a project's MCP server starts when Claude is started in a subfolder", async (rig) => {
  await rig.ok("install", "--project", "--mcp");
  rig.write("sub/b.ts", "");
  rig.write(".claude/settings.local.json", '{"enableAllProjectMcpServers": true}');
  using claude = scriptClaude(["Done."]);
  const flags = ["-p", "go", "--mcp-config", `${rig.repo}/.mcp.json`];
  await rig.spawn([claudeBinary(), ...flags], { env: claude.env, stdin: "", cwd: `${rig.repo}/sub` });
  expect(JSON.stringify(claude.requests[0])).toContain("mcp__codex-pane__review");
});

scenario("the Stop hook holds Claude once for the same content", async (rig) => {
  await rig.ok("install", "--gate");
  rig.write("b.ts", sourceLines(100));
  using claude = scriptClaude(["Done.", "I will not review it.", "Done again."]);
  expect((await runClaude(rig, claude)).stdout).toBe("I will not review it.\n");
  expect(JSON.stringify(claude.requests[1])).toMatch(/100 lines in 1 file.*scripts\/codex-pane review/);
  expect((await runClaude(rig, claude)).stdout).toBe("Done again.\n");
  expect(rig.model.requests).toEqual([]);
});

reviewing("with --allow a whole loop needs no prompt, and the Stop hook is silent while it runs", async (rig) => {
  const { executable, skill } = await rig.json("install", "--allow", "--gate");
  rig.write("b.ts", sourceLines(100));
  const answer = gate();
  rig.model.will(answer, listing(finding("F1"))).willRead(listing());
  const finished = gate();
  using claude = scriptClaude([
    { name: "Skill", input: { skill: "codex-pane" } },
    bash(`${executable} review --intent "Count, to 100"`, { run_in_background: true }),
    "Waiting.",
    { name: "Read", input: { file_path: `${skill}/references/exit-codes.md` } },
    bash(`${executable} wait && ${executable} findings`),
    bash(`${executable} review --fixed F1`),
    bash(`${executable} gate`),
    bash(`${executable} report`),
    bash(`${executable} cleanup --if-idle`),
    () => finished.open() ?? "Reviewed.",
  ]);
  // With this input, print mode stays for the notice that a background call has ended.
  const flags = [
    "--permission-mode",
    "default",
    "--input-format",
    "stream-json",
    "--output-format",
    "stream-json",
    "--verbose",
  ];
  const running = rig.spawn([claudeBinary(), "-p", ...flags], { env: claude.env });
  running.child.stdin.write(`${JSON.stringify({ type: "user", message: { role: "user", content: "go" } })}\n`);
  running.child.stdin.flush();
  await rig.until(() => running.stdoutSoFar().includes('"type":"result"'));
  expect(claude.requests).toHaveLength(3);
  answer.open();
  await finished;
  running.child.stdin.end();
  expect((await running).stdout).not.toMatch(/"permission_denials":\[\{/);
  expect(claude.results().slice(4, 9)).toEqual(
    ["Exit codes", "needs-fixes", "clean (round 2", "passed", "The gate passes"].map((text) =>
      expect.stringContaining(text),
    ),
  );
});

scenario("the rules let Claude neither answer a dialog nor widen the sandbox", async (rig) => {
  const { executable } = await rig.json("install", "--allow");
  const calls = [
    "answer --option 1",
    "ask --sandbox config hi",
    'ask "--sandbox" config hi',
    "ask --sand'box'=config hi",
    "delegate hi",
    "report --out a.ts",
  ];
  const commands = [...calls.map((call) => `${executable} ${call}`), `CODEX_PANE_SANDBOX=config ${executable} ask hi`];
  using claude = scriptClaude([
    { name: "Skill", input: { skill: "codex-pane" } },
    ...commands.map((command) => bash(command)),
    "Done.",
  ]);
  const { stdout } = await runClaude(rig, claude, "--output-format", "json");
  expect(JSON.parse(stdout).permission_denials.map(({ tool_input }) => tool_input.command)).toEqual(commands);
});

// On Linux, Claude Code's sandbox takes bwrap and socat.
const CAN_SANDBOX = process.platform === "linux" && Bun.which("socat") !== null;

scenario("in Claude's sandbox, a call names its cure, and the cure works", { skip: !CAN_SANDBOX }, async (rig) => {
  symlinkSync(bwrapBinary(), `${rig.root}/bin/bwrap`);
  const resultsOf = async (excludedCommands, ...commands) => {
    rig.write(`${rig.home}/.claude/settings.json`, JSON.stringify({ sandbox: { enabled: true, excludedCommands } }));
    using claude = scriptClaude([...commands.map((command) => bash(command)), "Done."]);
    await runClaude(rig, claude, "--allowedTools", "Bash");
    return claude.results().slice(1).map(JSON.parse);
  };
  const [withNoSocket] = await resultsOf([], "codex-pane ask hi");
  const rule = /add "(.+)" to sandbox\.excludedCommands/.exec(withNoSocket)[1];

  rig.model.will("pong");
  const [alone, piped, withHereDocument] = await resultsOf(
    [rule],
    "codex-pane ask hi",
    "echo piped | codex-pane ask --file -",
    "codex-pane ask --file - <<'END'\nhere\nEND",
  );
  expect(alone).toBe("pong");
  expect(piped).toContain("make the call by itself");
  expect(withHereDocument).toContain("make the call by itself");
  expect(rig.model.messages).toEqual(["hi"]);
});
