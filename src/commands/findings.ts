import { log } from "../base/output.ts";
import { context } from "../cli/context.ts";
import { findCheckout } from "../git/checkout.ts";
import { requirePane } from "../pane/find.ts";
import { findings, isClean } from "../review/index.ts";
import { command } from "./command.ts";
import { addOutcome, FAIL_ON, failOnFrom, launchFrom, REPO } from "./flags.ts";
import { helpersFor, loopsResult } from "./loops.ts";

export default command({
  description: "Print the branch's open loops, else its latest, and send nothing",
  operands: "[pane]",
  flags: { ...FAIL_ON, ...REPO },
  examples: ["findings", "findings --json"],
  async run(flags, { words: [pane] }) {
    const failOn = failOnFrom(flags);
    const checkout = await findCheckout(pane === undefined ? flags.repo : (await requirePane({ pane })).repo);
    const result = await findings(context, checkout, helpersFor({ ...launchFrom({}), root: checkout.root }, 0));
    if (result.loops.some(({ stale, verdict }) => stale && isClean(verdict)))
      log.warn("The files have changed since this verdict.");
    return loopsResult(
      result,
      { loops: result.loops },
      { flags: checkout.root === process.cwd() ? [] : ["--repo", checkout.root] },
      failOn,
    );
  },
  onFailure: addOutcome,
});
