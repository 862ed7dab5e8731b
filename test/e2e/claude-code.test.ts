// The whole chain: the real Claude Code and the real Codex, each with a scripted model.
import { expect } from "bun:test";
import { writePlugin } from "../../scripts/lib/plugin.ts";
import { finding, listing } from "../support/answers.ts";
import { scriptClaude } from "../support/claude-model.ts";
import { claudeBinary, EXECUTABLE, ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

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
  const { code, stdout } = await rig.spawn(argv, { env: { ...OFFLINE, ANTHROPIC_BASE_URL: claude.url }, stdin: "" });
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
