// Claude Code runs a hosted marketplace's plugin from a copy in its cache, which must be whole and small.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { claudeBinary, ROOT } from "../support/programs.ts";
import { serveDependencies } from "../support/registry.ts";
import { scenario } from "../support/scenario.ts";

scenario("the plugin's copy builds itself with Bun, and gets no development dependency", async (rig) => {
  using registry = serveDependencies();
  rig.env.PATH += `:${dirname(process.execPath)}`;
  rig.env.npm_config_registry = registry.url;
  const files = "git -c safe.directory='*' ls-files -co --exclude-standard";
  rig.sh(`${files} | tar -cf - -T - | tar -xf - -C ${rig.repo}`, ROOT);
  rig.sh("git add . && git commit -qm all");

  await rig.spawn([claudeBinary(), "plugin", "marketplace", "add", rig.repo], { stdin: "" });
  await rig.spawn([claudeBinary(), "plugin", "install", "codex-pane@codex-pane"], { stdin: "" });
  const { plugins } = JSON.parse(rig.read(`${rig.home}/.claude/plugins/installed_plugins.json`));
  const copy = plugins["codex-pane@codex-pane"][0].installPath;
  expect(rig.sh("ls -A", copy).split("\n")).toEqual(["package.json", "scripts", "skill", "src"]);

  expect(await rig.spawn([`${copy}/skill/scripts/codex-pane`, "--version"])).toMatchObject({ code: 0 });
  expect(existsSync(`${copy}/dist/codex-pane`)).toBe(true);
  expect(existsSync(`${copy}/node_modules/typescript`)).toBe(false);
});
