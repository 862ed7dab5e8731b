import { join } from "node:path";
import { problemOf } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import { shellLine } from "../../base/shell.ts";
import { VERSION } from "../../base/version.ts";
import { findCheckout } from "../../git/checkout.ts";
import { fileOf, installForClaude, PARTS, type Part } from "../../setup/for-claude.ts";
import { installForCodex } from "../../setup/for-codex.ts";
import { findHookSite, installPrePush } from "../../setup/pre-push.ts";
import { codexSkillFolder, EXECUTABLE, projectSite, userSite } from "../../setup/site.ts";
import { command } from "../command.ts";
import { atMostOne } from "../flags.ts";

const NAMES: Record<Part, string> = {
  hook: "The hook is",
  gate: "The Stop hook is",
  allow: "The permission rules are",
  mcp: "The MCP server is",
};

export default command({
  description: "Install the skill and this executable for Claude Code, or for Codex",
  flags: {
    hook: { type: "boolean", description: "Add the hook that suggests a review after enough edits" },
    gate: { type: "boolean", description: "Add the hook that reminds Claude once if it stops unreviewed" },
    allow: { type: "boolean", description: "Add permission rules so that a whole loop runs without prompts" },
    mcp: { type: "boolean", description: "Register the MCP server with Claude Code" },
    "pre-push": { type: "boolean", description: "Add git's hook that stops an unreviewed push from this repository" },
    project: { type: "boolean", description: "Install into this repository's .claude/, not the user's" },
    codex: { type: "boolean", description: "Give Codex a skill and the MCP server, with Claude as its reviewer" },
  },
  examples: ["install --hook --allow", "install --project --gate", "install --pre-push", "install --codex"],
  async run({ flags, context }) {
    atMostOne(flags, "project", "codex");
    const parts = PARTS.filter((part) => flags[part]);
    const isForClaude = !flags.codex || parts.length > 0;
    const site = flags.project ? projectSite((await findCheckout()).root) : userSite();
    const hookSite = flags["pre-push"] ? await findHookSite(await findCheckout()) : null;
    if (isForClaude) installForClaude(context, site, parts);
    const codex = flags.codex ? installForCodex(context) : null;

    const skill = isForClaude ? site.skill : codexSkillFolder();
    const executable = join(skill, EXECUTABLE);
    let prePush: string | null = null;
    let problem: Problem | undefined;
    try {
      prePush = hookSite && (await installPrePush(context, hookSite, executable));
    } catch (error) {
      problem = problemOf(error);
    }
    const files = Object.fromEntries(PARTS.map((part) => [part, flags[part] ? fileOf(site, part) : null]));
    const lines = [
      `Installed codex-pane ${VERSION} in ${skill}`,
      ...parts.map((part) => `${NAMES[part]} in ${files[part]}`),
      ...(codex ? [`Codex's MCP server is in ${codex}`] : []),
      ...(prePush ? [`The pre-push hook is in ${prePush}`] : []),
      ...(problem
        ? []
        : [`Next: ${shellLine([executable, "doctor", ...(isForClaude ? [] : ["--reviewer", "claude"])])}`]),
    ];
    return { text: lines.join("\n"), json: { skill, executable, version: VERSION, ...files, codex, prePush }, problem };
  },
});
