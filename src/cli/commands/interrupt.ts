import { reviewerNamed } from "../../reviewer/registry.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { REPO, REVIEWER, targetFrom } from "../flags.ts";

export default command({
  description: "Stop the running turn; harmless when the reviewer is idle",
  operands: PANE_OPERAND,
  flags: { ...REVIEWER, ...REPO },
  examples: ["interrupt", "interrupt %13", "interrupt --reviewer claude"],
  async run({ flags, words, context, defaultReviewer }) {
    const reviewer = await reviewerNamed(flags.reviewer ?? defaultReviewer).load();
    const json = await reviewer.interrupt(context, targetFrom(words, flags));
    return { text: json.interrupted ? "interrupted" : "no turn was running", json };
  },
});
