import { lookAtAny, noPane } from "../pane/find.ts";
import { captureText } from "../tmux/panes.ts";
import { command } from "./command.ts";
import { REPO, wholeNumber } from "./flags.ts";

export default command({
  description: "Print the pane's screen and scrollback",
  operands: "[pane]",
  flags: { lines: { type: "string", valueHint: "N", default: "300", description: "Lines of scrollback" }, ...REPO },
  examples: ["capture %13", "capture --lines 5000"],
  async run(flags, { words: [pane] }) {
    const lines = wholeNumber("lines", flags.lines);
    const target = { pane, repo: flags.repo };
    const id = (await lookAtAny(target))?.pane.id;
    const text = id && (await captureText(id, lines));
    if (text === undefined) throw noPane(target);
    return { text, json: { pane: id, text } };
  },
});
