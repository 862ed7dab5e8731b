import { findCheckout } from "../../git/checkout.ts";
import { requirePane } from "../../pane/index.ts";
import { findings, isClean } from "../../review/index.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { launchFrom, REPO, targetFrom } from "../flags.ts";
import { adviseCollecting, FAIL_ON, loopsResult, servicesFor, severityFrom } from "../loops.ts";
import { repoFlag } from "../wording/voice.ts";

export default command({
  description: "Print the work's open loops, else its latest, and send nothing",
  operands: PANE_OPERAND,
  flags: { ...FAIL_ON, ...REPO },
  examples: ["findings", "findings --fail-on P1 --json"],
  waits: true,
  async run(call) {
    const { flags, words, context } = call;
    const failOn = severityFrom("--fail-on", flags["fail-on"]);
    const checkout = await findCheckout(
      words.length > 0 ? (await requirePane(context, targetFrom(words, flags))).repo : flags.repo,
    );
    const found = await findings(context, checkout, servicesFor(call, { ...launchFrom({}), root: checkout.root }, 0));
    if (found.loops.some(({ stale, verdict }) => stale && isClean(verdict)))
      context.report.warn("The files have changed since this verdict.");
    return loopsResult(call, found, {
      json: { loops: found.loops },
      flags: flags.repo || words[0] ? repoFlag(checkout.root) : [],
      failOn,
    });
  },
  onProblem: (problem, { voice }) => adviseCollecting(problem, voice),
});
