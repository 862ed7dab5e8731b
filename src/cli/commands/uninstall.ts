import { type Checkout, findCheckout } from "../../git/checkout.ts";
import { uninstallForClaude } from "../../setup/for-claude.ts";
import { uninstallForCodex } from "../../setup/for-codex.ts";
import { findHookSite, uninstallPrePush } from "../../setup/pre-push.ts";
import { projectSite, userSite } from "../../setup/site.ts";
import { command } from "../command.ts";

export default command({
  description: "Remove what install added",
  flags: { project: { type: "boolean", description: "Remove from this repository's .claude/, not the user's" } },
  examples: ["uninstall", "uninstall --project"],
  async run({ flags, context }) {
    // Removing the user-level files must work even if git is missing or refuses to work in this folder.
    const checkout = await findCheckout().catch((error: unknown): Checkout => {
      if (flags.project) throw error;
      return { root: "" };
    });
    const removed = flags.project
      ? uninstallForClaude(projectSite(checkout.root))
      : [...uninstallForClaude(userSite()), ...uninstallForCodex()];
    if (checkout.git) removed.push(...uninstallPrePush(context, await findHookSite(checkout)));
    return { text: removed.map((each) => `Removed ${each}`).join("\n") || "Nothing was installed.", json: { removed } };
  },
});
