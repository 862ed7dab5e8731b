import { findCheckout } from "../../git/checkout.ts";
import { requirePane } from "../../pane/index.ts";
import { findings, findingsNamed, isClean, proofPatch } from "../../review/index.ts";
import { command, usageError } from "../command.ts";
import { launchFrom, REPO, targetFrom } from "../flags.ts";
import { adviseCollecting, FAIL_ON, loopsResult, servicesFor, severityFrom } from "../loops.ts";
import { describeWhole } from "../wording/review.ts";
import { repoFlag } from "../wording/voice.ts";

/** Matches a finding's name, such as `F3` or `LOOP/F3`. Any other argument is treated as a pane. */
const FINDING_NAME = /^([^/]+\/)?F\d+$/i;

export default command({
  description: "Print the state of the review, or a finding in full, without sending anything",
  operands: { usage: "[ID | pane]", takes: "one" },
  flags: {
    patch: { type: "boolean", description: "Print the reviewer's proof files, as a patch for git apply" },
    ...FAIL_ON,
    ...REPO,
  },
  examples: ["findings", "findings F3", "findings --patch | git apply", "findings --fail-on P1 --json"],
  waits: true,
  async run(call) {
    const { flags, words, context } = call;
    const failOn = severityFrom("--fail-on", flags["fail-on"]);
    if (flags.patch) {
      if (failOn || words.length > 0)
        throw usageError("--patch prints all of the work's proof files, so it takes no id or --fail-on");
      const result = await proofPatch(context, await findCheckout(flags.repo));
      if (result.files.length === 0) context.report.info("This work has no proof files.");
      else if (!result.patch) context.report.info("The checkout already has the newest proof files.");
      return { text: result.patch, json: result };
    }
    const names = words.flatMap((word) => word.split(",")).map((name) => name.trim().toUpperCase());
    if (names.some((name) => FINDING_NAME.test(name))) {
      if (failOn) throw usageError("--fail-on applies to all findings, so it cannot be used with a finding's id");
      const named = await findingsNamed(context, await findCheckout(flags.repo), names);
      return { text: named.map(describeWhole).join("\n\n"), json: { findings: named } };
    }
    const checkout = await findCheckout(
      words.length > 0 ? (await requirePane(context, targetFrom(words, flags))).repo : flags.repo,
    );
    const found = await findings(context, checkout, servicesFor(call, { ...launchFrom({}), root: checkout.root }, 0));
    if (found.loops.some(({ stale, verdict }) => stale && isClean(verdict)))
      context.report.warn("The files have changed since this verdict.");
    return loopsResult(call, found, {
      json: { loops: found.loops },
      repo: flags.repo || words[0] ? repoFlag(checkout.root) : [],
      failOn,
    });
  },
  onProblem: (problem, { voice }) => adviseCollecting(problem, voice),
});
