import { findCheckout } from "../../git/checkout.ts";
import { interrupt, requirePane } from "../../pane/index.ts";
import { ClaudeReviewer } from "../../reviewer/claude.ts";
import { command, PANE_OPERAND, type Result } from "../command.ts";
import { REPO, REVIEWER, targetFrom } from "../flags.ts";

export default command({
  description: "Stop the running turn; harmless when there is none",
  operands: PANE_OPERAND,
  flags: { ...REVIEWER, ...REPO },
  examples: ["interrupt", "interrupt %13", "interrupt --reviewer claude"],
  async run({ flags, words, context, defaultReviewer }) {
    if ((flags.reviewer ?? defaultReviewer) === "claude") {
      const { root } = await findCheckout(flags.repo);
      return resultOf(null, new ClaudeReviewer(context, { root, fresh: false }, 0).interrupt());
    }
    const found = await requirePane(context, targetFrom(words, flags));
    return resultOf(found.pane.id, await interrupt(context, found));
  },
});

function resultOf(pane: string | null, interrupted: boolean): Result {
  return { text: interrupted ? "interrupted" : "no turn was running", json: { pane, interrupted } };
}
