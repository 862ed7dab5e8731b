import { withoutControls } from "../base/text.ts";
import { requirePane } from "../pane/find.ts";
import { exchangesOf, toMarkdown } from "../pane/transcript.ts";
import { command } from "./command.ts";
import { REPO } from "./flags.ts";

export default command({
  description: "Print the whole conversation as Markdown",
  operands: "[pane]",
  flags: { out: { type: "string", valueHint: "FILE", description: "Write it to a file instead" }, ...REPO },
  examples: ["log", "log --out review.md"],
  async run(flags, { words: [pane] }) {
    const turns = exchangesOf(await requirePane({ pane, repo: flags.repo }));
    const markdown = toMarkdown(turns);
    if (flags.out) await Bun.write(flags.out, withoutControls(markdown));
    return { text: flags.out ? "" : markdown, json: { turns } };
  },
});
