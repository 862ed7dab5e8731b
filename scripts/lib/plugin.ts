import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { hookEntry } from "../../src/claude/entries.ts";

const SCRIPTS = "skills/codex-pane/scripts";

/** One plugin serves every platform, so the skill's command picks the build. `Next:` lines then name that command. */
const PICK_BUILD = `#!/usr/bin/env bash
case $OSTYPE in darwin*) os=darwin ;; *) os=linux ;; esac
case $HOSTTYPE in arm64 | aarch64) arch=arm64 ;; *) arch=x64 ;; esac
exec -a "$0" "$0-$os-$arch" "$@"
`;

/** Writes the Claude Code plugin. `builds` maps a platform, such as `linux-x64`, to its executable. */
export function writePlugin(root, folder, builds) {
  const { name, version, description } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
  const files = {
    ".claude-plugin/plugin.json": json({ name, version, description, author: { name: "The codex-pane maintainers" } }),
    "hooks/hooks.json": json({
      hooks: { PostToolUse: [hookEntry("PostToolUse", `"\${CLAUDE_PLUGIN_ROOT}"/${SCRIPTS}/codex-pane hook`)] },
    }),
    [`${SCRIPTS}/codex-pane`]: PICK_BUILD,
    "bin/codex-pane": `#!/bin/sh\nexec "$(dirname "$(dirname "$0")")/${SCRIPTS}/codex-pane" "$@"\n`,
  };
  cpSync(join(root, "skill"), join(folder, "skills/codex-pane"), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
    if (text.startsWith("#!")) chmodSync(join(folder, path), 0o755);
  }
  for (const [platform, executable] of Object.entries(builds))
    cpSync(executable, join(folder, SCRIPTS, `codex-pane-${platform}`));
}

if (import.meta.main) {
  const [folder, builds, ...platforms] = process.argv.slice(2);
  writePlugin(
    ".",
    folder,
    Object.fromEntries(platforms.map((platform) => [platform, join(builds, platform, "codex-pane")])),
  );
}
