import { answer, requirePane } from "../../pane/index.ts";
import { command, PANE_OPERAND, usageError } from "../command.ts";
import { atMostOne, REPO, targetFrom, wholeNumber } from "../flags.ts";

export default command({
  description: "Pick an option of the dialog that is showing, or close it",
  operands: PANE_OPERAND,
  flags: {
    option: { type: "string", valueHint: "N", description: "The option's number" },
    cancel: { type: "boolean", description: "Close the dialog" },
    ...REPO,
  },
  examples: ["answer %13 --option 2", "answer --cancel"],
  async run({ flags, words, context }) {
    atMostOne(flags, "option", "cancel");
    if (!flags.option && !flags.cancel) throw usageError("answer needs --option N or --cancel");
    const option = flags.option ? wholeNumber("option", flags.option) : undefined;
    const found = await requirePane(context, targetFrom(words, flags));
    await answer(context, found, option);
    return { text: "", json: { pane: found.pane.id } };
  },
});
