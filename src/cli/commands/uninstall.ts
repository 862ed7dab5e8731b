import { type Checkout, findCheckout } from "../../git/checkout.ts";
import { uninstallForClaude } from "../../setup/for-claude.ts";
import { uninstallForCodex } from "../../setup/for-codex.ts";
import { findHookSite, uninstallPrePush } from "../../setup/pre-push.ts";
import { projectSite, userSite } from "../../setup/site.ts";
import { command } from "../command.ts";

export default command({
  description: "Take away what install added",
  flags: { project: { type: "boolean", description: "From this repository's .claude/, not the user's" } },
  examples: ["uninstall", "uninstall --project"],
  async run({ flags, context }) {
    // The user's files can be taken away with no git, and from a folder that git refuses.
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
