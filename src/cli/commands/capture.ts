import { Failure } from "../../base/failure.ts";
import { findAnyPane } from "../../pane/index.ts";
import { captureText } from "../../tmux/panes.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { REPO, targetFrom, wholeNumber } from "../flags.ts";

export default command({
  description: "Print the pane's screen and scrollback",
  operands: PANE_OPERAND,
  flags: { lines: { type: "string", valueHint: "N", default: "300", description: "Lines of scrollback" }, ...REPO },
  examples: ["capture %13", "capture --lines 5000"],
  async run({ flags, words, context }) {
    const lines = wholeNumber("lines", flags.lines);
    const target = targetFrom(words, flags);
    const id = (await findAnyPane(context, target))?.pane.id;
    const text = id && (await captureText(context, id, lines));
    if (text === undefined) throw new Failure({ cause: "no-pane", target: target.pane, repo: target.repo });
    return { text, json: { pane: id, text } };
  },
});
