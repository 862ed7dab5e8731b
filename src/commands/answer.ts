import { Failure } from "../base/failure.ts";
import { answer } from "../pane/answer.ts";
import { requirePane } from "../pane/find.ts";
import { command } from "./command.ts";
import { atMostOne, REPO, wholeNumber } from "./flags.ts";

export default command({
  description: "Pick an option of the dialog that is showing, or close it",
  operands: "[pane]",
  flags: {
    option: { type: "string", valueHint: "N", description: "The option's number" },
    cancel: { type: "boolean", description: "Close the dialog" },
    ...REPO,
  },
  examples: ["answer %13 --option 2", "answer --cancel"],
  async run(flags, { words: [pane] }) {
    atMostOne(flags, "option", "cancel");
    if (!flags.option && !flags.cancel) throw new Failure("usage", "answer needs --option N or --cancel");
    const option = flags.option ? wholeNumber("option", flags.option) : undefined;
    const view = await requirePane({ pane, repo: flags.repo });
    await answer(view, option);
    return { text: "", json: { pane: view.pane.id } };
  },
});
