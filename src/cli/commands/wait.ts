import { Deadline } from "../../base/time.ts";
import { requirePane, waitForTurn } from "../../pane/index.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { REPO, targetFrom, timeoutMsFrom, WAITING } from "../flags.ts";

export default command({
  description: "Wait for the turn to end, and print DONE, NEEDS_INPUT, TIMEOUT or FAILED",
  operands: PANE_OPERAND,
  flags: { ...REPO, ...WAITING },
  examples: ["wait %13", "wait --timeout 1800 --progress"],
  waits: true,
  async run({ flags, words, context }) {
    const deadline = new Deadline(context.clock, timeoutMsFrom(flags));
    const found = await requirePane(context, targetFrom(words, flags));
    const { source } = await waitForTurn(context, found, deadline);
    return { text: "DONE", json: { pane: found.pane.id, outcome: "DONE", source, dialog: null } };
  },
  onProblem: () => ({ printsOutcome: true }),
});
