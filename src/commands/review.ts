import { Failure } from "../base/failure.ts";
import { context } from "../cli/context.ts";
import { collectCommand } from "../cli/wording/problems.ts";
import { findCheckout } from "../git/checkout.ts";
import { type Claim, type ReviewRequest, review } from "../review/index.ts";
import { command } from "./command.ts";
import {
  addOutcome,
  atMostOne,
  FAIL_ON,
  failOnFrom,
  LAUNCH,
  launchFrom,
  pathspecsFrom,
  secondsFrom,
  severityFrom,
  WAITING,
} from "./flags.ts";
import { helpersFor, loopsResult } from "./loops.ts";

export default command({
  description: "Run one round of the review loop, and print the verdict and the open findings",
  flags: {
    uncommitted: { type: "boolean", description: "Review the uncommitted changes, untracked files too" },
    base: { type: "string", valueHint: "REF", description: "Review the branch, and what is uncommitted, against REF" },
    commit: { type: "string", valueHint: "SHA", description: "Review one commit" },
    plan: { type: "string", valueHint: "FILE", description: "Challenge a plan's premises against the repository" },
    path: { type: "string", valueHint: "P", description: "Review only this git pathspec; repeatable" },
    exclude: { type: "string", valueHint: "P", description: "Leave out this git pathspec; repeatable" },
    intent: { type: "string", valueHint: "TEXT", description: "What the change is meant to do" },
    focus: { type: "string", valueHint: "TEXT", description: "Where to look hardest" },
    "non-goals": { type: "string", valueHint: "TEXT", description: "What is left out on purpose" },
    tested: { type: "string", valueHint: "TEXT", description: "What you have run, and with what result" },
    fixed: { type: "string", valueHint: "ID[=NOTE]", description: "A finding that you have fixed; repeatable" },
    held: { type: "string", valueHint: "ID=REASON", description: "A finding that you dispute; repeatable" },
    accept: { type: "string", valueHint: "ID=REASON", description: "A true finding that stays for now; repeatable" },
    until: { type: "string", valueHint: "P2", description: "Findings milder than this do not block the loop" },
    new: { type: "boolean", description: "Close the open loop, and start another" },
    native: { type: "boolean", description: "Use Codex's built-in reviewer" },
    "dry-run": { type: "boolean", description: "Print the brief, and send nothing" },
    ...FAIL_ON,
    ...LAUNCH,
    ...WAITING,
  },
  examples: [
    'review --intent "Retry failed uploads" --non-goals "Resuming partial uploads"',
    'review --fixed F1 --held "F2=One caller, so no abstraction yet"',
    "review --base main --fail-on P1",
    "review --plan plan.md",
  ],
  async run(flags, { values }) {
    atMostOne(flags, "uncommitted", "base", "commit", "plan");
    if (flags.plan === "-") throw new Failure("usage", "--plan takes a file that Codex can open, not stdin");
    const [failOn, launch, seconds] = [failOnFrom(flags), launchFrom(flags), secondsFrom(flags)];
    const checkout = await findCheckout(flags.repo);
    const text = (name: string): string | undefined => values[name]?.join("\n");
    const [paths, excludes] = [pathspecsFrom(values.path, checkout), pathspecsFrom(values.exclude, checkout)];
    const request: ReviewRequest = {
      scope: {
        uncommitted: flags.uncommitted,
        base: flags.base,
        commit: flags.commit,
        plan: flags.plan,
        paths,
        excludes,
      },
      intent: text("intent"),
      focus: text("focus"),
      nonGoals: text("non-goals"),
      tested: text("tested"),
      until: severityFrom("--until", flags.until),
      claims: claimsFrom(values),
      images: [],
      isNew: flags.new === true || launch.fresh,
      conversation: launch.resume,
      native: flags.native === true,
      runsProofs: true,
      dryRun: flags["dry-run"] === true,
    };
    const result = await review(context, checkout, request, helpersFor({ ...launch, root: checkout.root }, seconds));
    if ("brief" in result) return { text: result.brief, json: result };
    const { state, treeChanged, abandoned, refuted, problem } = result;
    const repeated = [...(flags.repo ? ["--repo", checkout.root] : []), ...(flags.native ? ["--native"] : [])];
    return loopsResult(
      { loops: [state], abandoned, problem },
      { treeChanged },
      { treeChanged, refuted, flags: repeated },
      failOn,
    );
  },
  onFailure(failure) {
    if (failure.code === "timeout" && failure.facts.source) failure.next = collectCommand(String(failure.facts.pane));
    addOutcome(failure);
  },
});

function claimsFrom({ fixed = [], held = [], accept = [] }: Record<string, string[]>): Claim[] {
  const read = (flag: string, as: Claim["as"], values: string[]): Claim[] =>
    values.flatMap((value) => {
      const [ids = "", ...rest] = value.split("=");
      const note = rest.join("=").trim();
      if (as !== "fixed" && note === "")
        throw new Failure("usage", `--${flag} needs a reason, as in --${flag} ${ids}=REASON`);
      return ids.split(",").map((id) => ({ id: id.trim().toUpperCase(), as, note }));
    });
  const claims = [
    ...read("fixed", "fixed", fixed),
    ...read("held", "held", held),
    ...read("accept", "accepted", accept),
  ];
  const twice = claims.find(({ id, as }) => claims.some((other) => other.id === id && other.as !== as));
  if (twice) throw new Failure("usage", `${twice.id} can be only one of --fixed, --held and --accept`);
  return claims;
}
