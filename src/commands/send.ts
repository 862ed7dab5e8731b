import { Failure } from "../base/failure.ts";
import { toMessage } from "../codex/input.ts";
import { requirePane } from "../pane/find.ts";
import { send } from "../pane/send.ts";
import { command } from "./command.ts";
import { FILE, textFrom } from "./flags.ts";

export default command({
  description: "Submit a message, and return once its turn has started",
  operands: "<pane> <message…>",
  flags: FILE,
  examples: ['send %13 "Review the last commit"', "send %13 --file brief.md", "send %13 -- --force is never safe here"],
  async run(flags, { words: [pane, ...words] }) {
    if (pane === undefined) throw new Failure("usage", "send needs a pane and a message");
    const message = toMessage(await textFrom(words, flags.file));
    const view = await requirePane({ pane });
    await send(view, message);
    return { text: "", json: { pane: view.pane.id } };
  },
});
