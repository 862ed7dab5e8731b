import { requirePane } from "../pane/find.ts";
import { findings } from "../review/conclude.ts";
import { deliver } from "../review/report.ts";
import { command } from "./command.ts";
import { addOutcome, FAIL_ON, failOnFrom, REPO } from "./flags.ts";

export default command({
  description: "Print the review loop's ledger, and send nothing",
  operands: "[pane]",
  flags: { ...FAIL_ON, ...REPO },
  examples: ["findings", "findings --json"],
  async run(flags, { words: [pane] }) {
    const failOn = failOnFrom(flags);
    const view = await requirePane({ pane, repo: flags.repo });
    return deliver(await findings(view), view.repo === process.cwd() ? [] : ["--repo", view.repo], failOn);
  },
  onFailure: addOutcome,
});
