import { uninstall } from "../claude/install.ts";
import { findSite } from "../claude/site.ts";
import { command } from "./command.ts";

export default command({
  description: "Take away what install added",
  flags: { project: { type: "boolean", description: "From this repository's .claude/, not the user's" } },
  examples: ["uninstall", "uninstall --project"],
  async run(flags) {
    const removed = await uninstall(await findSite(flags.project));
    return { text: removed.map((each) => `Removed ${each}`).join("\n") || "Nothing was installed.", json: { removed } };
  },
});
