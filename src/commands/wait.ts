import { Deadline } from "../base/time.ts";
import { requirePane } from "../pane/find.ts";
import { waitForTurn } from "../pane/wait.ts";
import { command } from "./command.ts";
import { addOutcome, REPO, secondsFrom, WAITING } from "./flags.ts";

export default command({
  description: "Wait for the turn to end, and print DONE, NEEDS_INPUT, TIMEOUT or FAILED",
  operands: "[pane]",
  flags: { ...REPO, ...WAITING },
  examples: ["wait %13", "wait --timeout 1800 --progress"],
  async run(flags, { words: [pane] }) {
    const deadline = new Deadline(secondsFrom(flags));
    const view = await requirePane({ pane, repo: flags.repo });
    const { source } = await waitForTurn(view, view.sent, deadline);
    return { text: "DONE", json: { pane: view.pane.id, outcome: "DONE", source, dialog: null } };
  },
  onFailure(failure) {
    addOutcome(failure);
    failure.text = failure.outcome ?? "";
  },
});
