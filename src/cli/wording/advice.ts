// Advises what to do after a loop's result. Unless the work was dropped, the command on the `Next:` line never makes the
// review less strict. Only a hint above that line may offer to do so.
import { blocks, type FindingView, isClean, type LoopView } from "../../review/index.ts";
import { MOST_SHOWN } from "./loop.ts";
import { type Voice, withComment } from "./voice.ts";

export interface Situation {
  /** The arguments that the next round must repeat. */
  flags: string[];
  /** The arguments in `flags` that name the checkout. */
  repo: string[];
  /** The findings that would still shut the gate, or trip `--fail-on`, after this loop's clean verdict. */
  inTheWay: FindingView[];
}

const WARNINGS = {
  "fixes-make-findings": "The fixes keep making findings.",
  doubled: "The change has doubled.",
};

export function adviceOn(loop: LoopView, situation: Situation, voice: Voice): string[] {
  const review = (...words: string[]): string => voice.call("review", ...situation.flags, ...words);
  const blocking = loop.findings.filter((finding) => blocks(finding, loop.until ?? undefined));
  if (loop.plan && loop.verdict && loop.verdict !== "nothing-to-review" && (blocking.length > 0 || !loop.stale))
    return [afterPlan(blocking)];
  const isGoingOn = loop.verdict === "needs-fixes" || loop.verdict === "escalate";
  return [
    ...(isGoingOn ? hints(loop, blocking, review, voice.call("findings", "--patch", ...situation.repo)) : []),
    ...nextSteps(loop, blocking, situation, voice),
  ];
}

function afterPlan(blocking: FindingView[]): string {
  return blocking.length > 0
    ? "Next: mend the plan where these findings are right, and go on. Do not answer them with --fixed or --held: the code's first round checks them."
    : "Next: go on with the plan.";
}

function hints({ trend }: LoopView, blocking: FindingView[], review: Voice["call"], printPatch: string): string[] {
  const refused = blocking.filter(({ history }) => history.at(-1)?.event === "refuted");
  const hasFiles = blocking.some(({ proof }) => proof?.hasFiles && proof.status === "reproduced");
  const overruled = blocking.filter(isHeldInVain);
  const until = trend?.endsWithUntil;
  return [
    trend?.warning && `${WARNINGS[trend.warning]} Look for a simpler design before you add more, or ask the user.`,
    until &&
      `The only blocking findings are mild and have no reproduced proof. If they may stand, this ends the loop: ${review("--until", until)}`,
    refused.length > 0 &&
      `If the fault is gone and your fix takes another way than the proof expects, say how, and the reviewer decides: ${review("--fixed", `${namesOf(refused.slice(0, 1))}=NOTE`)}`,
    hasFiles && `The proofs are tests that you can read, run and keep: ${printPatch}`,
    overruled.length > 0 &&
      `A hold does not clear ${namesOf(overruled)} while the proof fails. If the user lets it stand: ${review("--accept", `${namesOf(overruled)}=REASON`)}`,
  ].filter((line) => typeof line === "string");
}

/** Returns whether the author held this finding but lost the hold, which happens when its proof fails again. */
function isHeldInVain({ claim, proof, history }: FindingView): boolean {
  const isFailing = proof?.status === "reproduced" || proof?.status === "still-fails";
  return isFailing && claim === null && history.some(({ event }) => event === "held");
}

function nextSteps(
  loop: LoopView,
  blocking: FindingView[],
  { flags, repo, inTheWay }: Situation,
  voice: Voice,
): string[] {
  const { verdict, stale, unseen, plan } = loop;
  const review = (...words: string[]): string => voice.call("review", ...flags, ...words);
  const next = (command: string, remark?: string): string[] => [
    `Next: ${remark ? withComment(command, remark) : command}`,
  ];
  if (verdict === "nothing-to-review") {
    if (plan) return next(review("--plan", plan), "once that file contains the plan");
    const left = blocking.length > 0 ? blocking : inTheWay;
    return left.length > 0
      ? next(review("--accept", `${namesOf(left)}=REASON`), "if that work is dropped; else bring it back")
      : next(review("--base", "REF"), "or --commit SHA, for work that is further back");
  }
  if (verdict === "escalate") {
    return next(
      "put the open findings, with both positions, to the user. Then review with --fixed or --accept, or for other work with --new.",
    );
  }
  // Do not suggest `--fixed` for a finding that the author has disputed.
  const fixable = blocking.filter(
    ({ status, claim, isClaimNew }) => status === "open" && claim !== "held" && !isClaimNew,
  );
  const disputed = blocking.filter(({ status }) => status === "held");
  if (fixable.length > 0) {
    const dispute = voice.hasShell
      ? "Fix these. To dispute one, pass --held ID=REASON in place of --fixed."
      : 'Fix these. To dispute one, pass "ID=REASON" in held, and leave it out of fixed.';
    const isRefused = fixable.some(({ history }) => history.at(-1)?.event === "refuted");
    return [
      dispute,
      ...next(
        review("--fixed", namesOf(fixable)),
        isRefused ? "only after you have changed the code again" : undefined,
      ),
    ];
  }
  if (disputed.length > 0) {
    const hold = review("--held", `${namesOf(disputed.slice(0, 1))}=EVIDENCE`);
    return next(hold, "or fix it and pass --fixed, or --accept ID=REASON");
  }
  if (blocking.length === 0 && inTheWay.length > 0)
    return next(review("--fixed", namesOf(inTheWay)), "once fixed; or --held or --accept ID=REASON");
  if (!isClean(verdict) || stale) return next(plan ? review("--plan", plan) : review());
  const isUncounted = unseen === null && flags.includes("--native");
  if (isUncounted) return next(voice.call("review", ...flags.filter((flag) => flag !== "--native")));
  const secondLook = `This was a long loop, and its later rounds read only what changed. To have the whole change read afresh: ${review("--second-look")}`;
  return [...(loop.suggestsSecondLook ? [secondLook] : []), ...next(voice.call("gate", ...repo))];
}

function namesOf(findings: FindingView[]): string {
  return findings
    .slice(0, MOST_SHOWN)
    .map(({ name }) => name)
    .join(",");
}
