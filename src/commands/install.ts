import { quote } from "../base/shell.ts";
import { install } from "../claude/install.ts";
import { findSite } from "../claude/site.ts";
import { command } from "./command.ts";

export default command({
  description: "Install the skill and this executable for Claude Code",
  flags: {
    hook: { type: "boolean", description: "Also add the hook that suggests reviews" },
    project: { type: "boolean", description: "Into this repository's .claude/, not the user's" },
  },
  examples: ["install --hook", "install --project"],
  async run(flags) {
    const done = await install(await findSite(flags.project), flags.hook === true);
    const lines = [
      `Installed codex-pane ${done.version} in ${done.skill}`,
      ...(done.hook ? [`The hook is in ${done.hook}`] : []),
      `Next: ${quote(done.executable)} doctor`,
    ];
    return { text: lines.join("\n"), json: done };
  },
});
