import { toMessage } from "../../codex/input.ts";
import { refresh, requirePane, send } from "../../pane/index.ts";
import { command, usageError } from "../command.ts";
import { FILE, targetFrom, textFrom } from "../flags.ts";

export default command({
  description: "Submit a message, and return once its turn has started",
  operands: { usage: "<pane> <message…>", takes: "text" },
  flags: FILE,
  examples: ['send %13 "Review the last commit"', "send %13 --file brief.md", "send %13 -- --force is never safe here"],
  async run({ flags, words, context }) {
    if (words.length === 0) throw usageError("send needs a pane and a message");
    const message = toMessage(await textFrom(words.slice(1), flags.file));
    const found = await requirePane(context, targetFrom(words, {}));
    await send(context, await refresh(context, found), message);
    return { text: "", json: { pane: found.pane.id } };
  },
});
