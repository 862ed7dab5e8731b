import type { Problem } from "../../base/problems.ts";
import { listSome, oneLine } from "../../base/text.ts";
import { Deadline } from "../../base/time.ts";
import { findCheckout } from "../../git/checkout.ts";
import { refuseReviewer } from "../../pane/index.ts";
import { type Claim, type ReviewRequest, review } from "../../review/index.ts";
import { command, usageError } from "../command.ts";
import {
  atMostOne,
  EXCLUDE,
  IMAGE,
  imagesFrom,
  LAUNCH,
  launchFrom,
  pathspecsFrom,
  REVIEWER,
  timeoutMsFrom,
  WAITING,
} from "../flags.ts";
import { adviseCollecting, FAIL_ON, loopsResult, servicesFor, severityFrom } from "../loops.ts";
import { offerOtherReviewer } from "../other-reviewer.ts";
import { wordProblem } from "../wording/problems.ts";
import type { Voice } from "../wording/voice.ts";

const TEXT = { type: "string", takes: "text", valueHint: "TEXT" } as const;
const CLAIMS = { type: "string", takes: "list", valueHint: "ID=REASON" } as const;

export default command({
  description: "Run one round of the review loop, and print the verdict and the open findings",
  flags: {
    intent: { ...TEXT, description: "What the change is meant to do" },
    focus: { ...TEXT, description: "Where to look hardest" },
    "non-goals": { ...TEXT, description: "What is left out on purpose" },
    tested: { ...TEXT, description: "What you have run, and with what result" },
    fixed: { ...CLAIMS, valueHint: "ID[=NOTE]", description: "A finding that you have fixed" },
    held: { ...CLAIMS, description: "A finding that you dispute" },
    accept: { ...CLAIMS, description: "A valid finding that you will not fix now" },
    until: { type: "string", valueHint: "P2", description: "Findings milder than this do not block the loop" },
    uncommitted: { type: "boolean", description: "Review only the uncommitted changes, untracked files too" },
    base: { type: "string", valueHint: "REF", description: "Review the branch and uncommitted changes against REF" },
    commit: { type: "string", valueHint: "SHA", description: "Review one commit" },
    plan: { type: "string", valueHint: "FILE", description: "Challenge a plan's premises against the repository" },
    path: { type: "string", takes: "list", valueHint: "P", description: "Review only this git pathspec" },
    ...EXCLUDE,
    ...IMAGE,
    new: { type: "boolean", description: "Start a new loop; unresolved findings keep the gate shut" },
    "second-look": { type: "boolean", description: "Have a new conversation read the whole change, in this round" },
    ...REVIEWER,
    native: { type: "boolean", description: "Use Codex's built-in reviewer" },
    "no-proofs": { type: "boolean", description: "Run none of the findings' proofs" },
    "dry-run": { type: "boolean", description: "Print the brief, and send nothing" },
    ...FAIL_ON,
    ...LAUNCH,
    fresh: { type: "boolean", description: "Like --new, but also start a new conversation" },
    ...WAITING,
  },
  flagGroups: {
    Flags: ["intent", "non-goals", "tested", "focus", "fixed", "held", "accept", "until", "base", "plan"],
    "What is reviewed": ["uncommitted", "commit", "path", "exclude", "image", "repo", "new"],
    "Who reviews": ["second-look", "reviewer", "native", "model", "effort", "sandbox", "fresh", "resume"],
  },
  examples: [
    'review --intent "Retry failed uploads" --tested "npm test passes"',
    'review --fixed F1 --held "F2=One caller, so no abstraction yet"',
    "review --base main --exclude vendor --until P2",
    "review --plan plan.md --reviewer claude",
  ],
  waits: true,
  async run(call) {
    const { flags, context } = call;
    const { uncommitted, base, commit, plan, intent, focus, tested, reviewer, native, sandbox } = flags;
    refuseReviewer();
    atMostOne(flags, "uncommitted", "base", "commit", "plan");
    atMostOne(flags, "second-look", "resume");
    if (plan === "-") throw usageError("--plan takes a file that the reviewer can open, not stdin");
    if (native && flags.image.length > 0) throw usageError("--native and --image exclude each other");
    const failOn = severityFrom("--fail-on", flags["fail-on"]);
    const settings = launchFrom(flags);
    const timeoutMs = timeoutMsFrom(flags);
    const checkout = await findCheckout(flags.repo);
    const request: ReviewRequest = {
      scope: {
        uncommitted,
        base,
        commit,
        plan,
        paths: pathspecsFrom(flags.path, checkout),
        excludes: pathspecsFrom(flags.exclude, checkout),
      },
      intent,
      focus,
      nonGoals: flags["non-goals"],
      tested,
      until: severityFrom("--until", flags.until),
      claims: claimsFrom(flags),
      images: await imagesFrom(flags),
      isNew: flags.new || settings.fresh,
      isSecondLook: flags["second-look"] || undefined,
      conversation: settings.resume,
      reviewer,
      native,
      runsProofs: !flags["no-proofs"],
      dryRun: flags["dry-run"],
    };
    const services = servicesFor(
      call,
      { ...settings, root: checkout.root },
      timeoutMs,
      reviewer ?? call.defaultReviewer,
    );
    const deadline = new Deadline(context.clock, timeoutMs);
    const result = await review(context, checkout, request, { ...services, deadline });
    if ("brief" in result) return { text: result.brief, json: result };

    const { treeChanged, refuted, obstacle } = result;
    const repo = flags.repo ? ["--repo", checkout.root] : [];
    const repeated = [
      ...(native ? ["--native"] : []),
      ...(flags["no-proofs"] ? ["--no-proofs"] : []),
      ...(sandbox ? ["--sandbox", sandbox] : []),
    ];
    const advice = obstacle && afterAccepting(request.claims, obstacle, call.voice);
    return loopsResult(call, result, {
      json: { treeChanged },
      treeChanged,
      refuted,
      repo,
      flags: repeated,
      failOn,
      advice,
    });
  },
  onProblem(problem, { flags, voice }) {
    // Advise repeating the same call. A plain `review` would count what earlier rounds saw, and so would skip the
    // second look.
    const isUnfinished = problem.cause === "unreadable-verdict" || problem.cause === "round-unfinished";
    if (flags["second-look"] && isUnfinished) return { next: () => voice.again() };
    return adviseCollecting(problem, voice) ?? offerOtherReviewer(problem, flags, voice);
  },
});

function afterAccepting(claims: Claim[], obstacle: Problem, voice: Voice): string[] {
  const { message, next } = wordProblem(obstacle, voice);
  const accepted = listSome(claims.map(({ id }) => id));
  return [`The acceptance of ${accepted} is recorded, but no round was run. ${oneLine(message)}`, `Next: ${next}`];
}

function claimsFrom({ fixed, held, accept }: Record<"fixed" | "held" | "accept", string[]>): Claim[] {
  const read = (flag: string, as: Claim["as"], values: string[]): Claim[] =>
    values.flatMap((value) => {
      const [ids = "", ...rest] = value.split("=");
      const note = rest.join("=").trim();
      if (as !== "fixed" && note === "") throw usageError(`--${flag} needs a reason, as in --${flag} ${ids}=REASON`);
      return ids.split(",").map((id) => ({ id: id.trim().toUpperCase(), as, note }));
    });
  const claims = [
    ...read("fixed", "fixed", fixed),
    ...read("held", "held", held),
    ...read("accept", "accepted", accept),
  ];
  const twice = claims.find(({ id, as }) => claims.some((other) => other.id === id && other.as !== as));
  if (twice) throw usageError(`${twice.id} can be only one of --fixed, --held and --accept`);
  return claims;
}
