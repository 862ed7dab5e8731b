import { Deadline } from "../base/time.ts";
import { requirePane } from "../pane/find.ts";
import { replyOf, requireLog } from "../pane/reply.ts";
import { waitForTurn } from "../pane/wait.ts";
import { command } from "./command.ts";
import { addOutcome, REPO } from "./flags.ts";

export default command({
  description: "Print the answer to our last message, whole",
  operands: "[pane]",
  flags: REPO,
  examples: ["reply", "reply %13 --json"],
  async run(flags, { words: [pane] }) {
    const view = await requirePane({ pane, repo: flags.repo });
    requireLog(view);
    const reply = replyOf(await waitForTurn(view, view.sent, new Deadline(0)));
    return { text: reply.reply ?? "", json: reply };
  },
  onFailure: addOutcome,
});
