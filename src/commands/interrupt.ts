import { requirePane } from "../pane/find.ts";
import { interrupt } from "../pane/interrupt.ts";
import { command } from "./command.ts";
import { REPO } from "./flags.ts";

export default command({
  description: "Stop the running turn; harmless when there is none",
  operands: "[pane]",
  flags: REPO,
  examples: ["interrupt", "interrupt %13"],
  async run(flags, { words: [pane] }) {
    const view = await requirePane({ pane, repo: flags.repo });
    const interrupted = await interrupt(view);
    return { text: interrupted ? "interrupted" : "no turn was running", json: { pane: view.pane.id, interrupted } };
  },
});
