import { findCheckout } from "../../git/checkout.ts";
import { uninstallForClaude } from "../../setup/for-claude.ts";
import { uninstallForCodex } from "../../setup/for-codex.ts";
import { projectSite, userSite } from "../../setup/site.ts";
import { command } from "../command.ts";

export default command({
  description: "Take away what install added",
  flags: { project: { type: "boolean", description: "From this repository's .claude/, not the user's" } },
  examples: ["uninstall", "uninstall --project"],
  async run({ flags }) {
    const removed = flags.project
      ? uninstallForClaude(projectSite((await findCheckout()).root))
      : [...uninstallForClaude(userSite()), ...uninstallForCodex()];
    return { text: removed.map((each) => `Removed ${each}`).join("\n") || "Nothing was installed.", json: { removed } };
  },
});
