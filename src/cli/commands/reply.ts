import { Deadline } from "../../base/time.ts";
import { replyOf, requireLog, requirePane, waitForTurn } from "../../pane/index.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { REPO, targetFrom } from "../flags.ts";

export default command({
  description: "Print the full answer to the last message sent",
  operands: PANE_OPERAND,
  flags: REPO,
  examples: ["reply", "reply %13 --json"],
  waits: true,
  async run({ flags, words, context }) {
    const found = await requirePane(context, targetFrom(words, flags));
    requireLog(found);
    const reply = replyOf(await waitForTurn(context, found, new Deadline(context.clock, 0)));
    return { text: reply.reply ?? "", json: reply };
  },
});
