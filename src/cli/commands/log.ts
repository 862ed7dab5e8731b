import { withoutControls } from "../../base/text.ts";
import { exchangesOf, requirePane } from "../../pane/index.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { OUT, REPO, targetFrom } from "../flags.ts";
import { describeConversation } from "../wording/pane.ts";

export default command({
  description: "Print the whole conversation as Markdown, with the commands that Codex ran",
  operands: PANE_OPERAND,
  flags: { ...OUT, ...REPO },
  examples: ["log", "log --out talk.md"],
  async run({ flags, words, context }) {
    const turns = exchangesOf(await requirePane(context, targetFrom(words, flags)));
    const markdown = describeConversation(turns);
    if (flags.out) await Bun.write(flags.out, withoutControls(markdown));
    return { text: flags.out ? "" : markdown, json: { turns } };
  },
});
