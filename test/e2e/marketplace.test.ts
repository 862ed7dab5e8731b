// Claude Code runs a hosted marketplace's plugin from a copy in its cache, which must be whole and small.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { finding, listing } from "../support/answers.ts";
import { bash, runClaude, scriptClaude } from "../support/claude-model.ts";
import { copyOfRepository, NPM, runnerFor } from "../support/installing.ts";
import { claudeBinary } from "../support/programs.ts";
import { serveDependencies } from "../support/registry.ts";
import { reviewing, scenario } from "../support/scenario.ts";

scenario("the plugin's copy builds itself with Bun, and gets no development dependency", async (rig) => {
  using registry = serveDependencies();
  rig.env.PATH += `:${dirname(process.execPath)}`;
  rig.env.npm_config_registry = registry.url;

  await rig.spawn([claudeBinary(), "plugin", "marketplace", "add", copyOfRepository(rig)], { stdin: "" });
  await rig.spawn([claudeBinary(), "plugin", "install", "codex-pane@codex-pane"], { stdin: "" });
  const { plugins } = JSON.parse(rig.read(`${rig.home}/.claude/plugins/installed_plugins.json`));
  const copy = plugins["codex-pane@codex-pane"][0].installPath;
  expect(rig.sh("ls -A", copy).split("\n")).toEqual(["package.json", "scripts", "skill", "src"]);

  expect(await rig.spawn([`${copy}/skill/scripts/codex-pane`, "--version"])).toMatchObject({ code: 0 });
  expect(existsSync(`${copy}/dist/codex-pane`)).toBe(true);
  expect(existsSync(`${copy}/node_modules/typescript`)).toBe(false);
});

reviewing("from this repository as a marketplace, Claude Code gets a review", { skip: !NPM }, async (rig) => {
  using registry = serveDependencies();
  const run = runnerFor(rig, registry);
  await run(claudeBinary(), "plugin", "marketplace", "add", copyOfRepository(rig));
  await run(claudeBinary(), "plugin", "install", "codex-pane@codex-pane");

  const commandIn = (request) => /stands for `([^`]+)`/.exec(JSON.stringify(request))[1];
  rig.model.willRead(listing(finding("F1")));
  using claude = scriptClaude([
    { name: "Skill", input: { skill: "codex-pane:codex-pane" } },
    (request) => bash(`${commandIn(request)} review`),
    { name: "Write", input: { file_path: `${rig.repo}/auth.ts`, content: "export const key = 1;\n" } },
    "Reviewed.",
  ]);
  expect((await runClaude(rig, claude, "--allowedTools", "Skill,Write")).stdout).toBe("Reviewed.\n");
  expect(claude.results()[2]).toContain(`Next: ${commandIn(claude.requests[1])} review --fixed F1`);
  expect(JSON.stringify(claude.requests[3])).toContain("security-sensitive");
});
