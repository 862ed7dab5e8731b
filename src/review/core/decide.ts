// Decides the next step of one call of `review` or `findings`. `run.ts` performs the step, then asks for the next one.
import { Failure } from "../../base/failure.ts";
import { withBindingProofs } from "./binding.ts";
import type { Event } from "./events.ts";
import type { Severity } from "./finding.ts";
import { findingNamed, namesIn } from "./names.ts";
import { isBinding, type ProofResults, runId } from "./proof.ts";
import type { RequiredHunks } from "./reading.ts";
import type { Briefing, Ledger, Loop, ReviewedChange, Round, RoundFailure, Scope } from "./records.ts";
import { type RoundStep, stepOfRejudging, stepOfRound } from "./round.ts";
import { type PresentChange, select, type Work } from "./select.ts";
import { blocks, findingsOf, isOpen, isPlan, isSameContent, loopById, stands } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

export interface Claim {
  id: string;
  as: "fixed" | "held" | "accepted";
  note: string;
}

/** What the author says in one call of `review`. */
export interface Asked extends Briefing {
  claims: Claim[];
  tested?: string;
  images: string[];
  /** Whether the call ends the open loop and starts a new one. */
  isNew: boolean;
  /** Whether a new conversation should read the whole change. */
  isSecondLook?: boolean;
  runsProofs: boolean;
}

/** What a call of `review` is about, as worked out from one look at the files. */
export interface Target {
  /** The loop that the call continues. */
  loop?: string;
  /** The open loops that the call ends. */
  replaces: string[];
  scope: Scope;
  /** The content to review, or undefined if the scope is too large. */
  subject?: ReviewedChange;
  /** Identifies the content and the flags. A call joins another call's round if their keys are equal. */
  key: string;
  /** The work's stamp, from `stampOf`, at the time when the files were looked at. */
  stamp: string;
}

/** A call and its progress so far. A call of `findings` has no `review`, because it asks nothing and has no target. */
export interface CallState {
  review?: { asked: Asked; target: Target };
  hasClaimed: boolean;
  /** The round that the call began or joined, or whose verdict it gave again. */
  own?: { loop: string; round: string };
  /** The rounds whose turns the call has found to be still running. */
  running: ReadonlySet<string>;
  resultsOn(subject: ReviewedChange): ProofResults;
  readingOf(round: string): RequiredHunks | undefined;
}

export type CallOutcome =
  | { is: "collected" | "nothing-to-review" | "too-large" }
  | { is: "verdict"; loop: Loop; failure?: RoundFailure }
  /** The author claimed these findings as fixed, but their proofs refute the claims. */
  | { is: "refuted"; loop: Loop; findings: TrackedFinding[] };

export type Step =
  | (RoundStep & { waits?: boolean })
  | { is: "join"; loop: string; round: string }
  | { is: "claim"; events: Event[] }
  | { is: "send"; question: { purpose: "brief" } }
  | { is: "retry"; because: "ledger-moved" | "message-lost" | "reviewer-busy" }
  | { is: "done"; outcome: CallOutcome; events?: Event[] };

export function decide(ledger: Ledger, call: CallState, change: PresentChange): Step {
  const work = select(ledger, change);
  const underWay = stepUnderWay(work, call);
  if (underWay) return underWay;
  if (!call.review) return { is: "done", outcome: { is: "collected" } };
  const { asked, target } = call.review;
  if (call.own) return afterOwnRound(ledger, call.own, target);
  if (stampOf(work) !== target.stamp) return { is: "retry", because: "ledger-moved" };

  const loop = loopById(ledger, target.loop);
  const repeated = !loop && repeatedLoop(work, asked, target);
  if (repeated) return { is: "done", outcome: { is: "verdict", loop: repeated } };
  if (!call.hasClaimed) return { is: "claim", events: claimEvents(work, loop, asked) };
  const { subject } = target;
  if (!subject) return { is: "done", outcome: { is: "too-large" } };

  const results = asked.runsProofs ? call.resultsOn(subject) : undefined;
  const until = asked.until ?? loop?.briefing.until;
  const refusal = results && stepOfRefusing(work, asked, { ...target, subject }, until, results);
  if (refusal) return refusal;
  const judged = loop ?? work.loops.findLast((each) => isPlan(each) === isPlan(target));
  const rejudging =
    judged &&
    !asked.isSecondLook &&
    isOnlyBookkeeping(asked, judged, subject) &&
    stepOfRejudging(work, judged, asked.until ?? judged.briefing.until, results);
  if (rejudging) return rejudging.is === "prove" ? { ...rejudging, of: target.scope } : rejudging;
  if (subject.changes.length > 0) {
    // Every proof of the work runs first, so that one brief can hold all that fail.
    const findings = withBindingProofs(work, work.findings, { id: target.loop, scope: target.scope }, until).filter(
      (each) => results?.has(runId(each)) === false,
    );
    if (findings.length > 0) return { is: "prove", findings, subject, of: target.scope, isResultOnly: true };
    return { is: "send", question: { purpose: "brief" } };
  }

  // Nothing is left in scope. Open findings stay open, and a loop ends only if none of its findings blocks.
  const isGone = (each: Loop): boolean =>
    [target.loop, ...target.replaces].includes(each.id) &&
    isOpen(ledger, each) &&
    !findingsOf(ledger, each).some((finding) => blocks(finding, each.briefing.until));
  const events = work.loops.filter(isGone).map(({ id }): Event => ({ type: "ended", loop: id, why: "gone" }));
  return { is: "done", outcome: { is: "nothing-to-review" }, events };
}

/**
 * Returns a stamp of the work's state. The stamp changes when another caller begins, concludes or ends anything in the
 * work, or when an answer arrives.
 */
export function stampOf({ loops }: Work): string {
  return JSON.stringify(
    loops.map(({ id, rounds, contents, turns, ended }) => [id, rounds, contents.length, turns.length, ended]),
  );
}

/**
 * Turns the author's claims into events. Throws `unknown-finding` for a claim that is not allowed, such as one about a
 * settled finding outside the chosen loop.
 */
export function claimEvents(work: Work, loop: Loop | undefined, { claims, isNew }: Asked): Event[] {
  const isUnsettled = (finding: TrackedFinding): boolean => stands(finding) || finding.status === "accepted";
  // This call may itself have collected the verdict that closed a finding, so the author could not know of the closing.
  const isJustClosed = ({ closedIn }: TrackedFinding): boolean =>
    closedIn !== undefined && closedIn === work.loops.at(-1)?.record?.round;
  const mayDispute = (finding: TrackedFinding): boolean =>
    !isNew && (finding.loop === loop?.id || isUnsettled(finding) || isJustClosed(finding));
  return claims.flatMap(({ id, as, note }): Event[] => {
    const mayClaim = as === "accepted" ? isUnsettled : mayDispute;
    const finding = findingNamed(work, id);
    if (finding && mayClaim(finding))
      return isUnsettled(finding) ? [{ type: "claimed", id: finding.key, as, note }] : [];
    const known = work.findings.filter(mayClaim).map(namesIn(work));
    throw new Failure({ cause: "unknown-finding", flag: as === "accepted" ? "accept" : as, id, known });
  });
}

/**
 * Returns the next step of a round that is under way, if there is one. Any caller can advance a round, so a round
 * outlives the call that began it. Only the round's own caller sends messages for it.
 */
function stepUnderWay(work: Work, call: CallState): Step | undefined {
  const rounds = work.loops.flatMap((loop) =>
    loop.pending.filter(({ failure }) => !failure).map((round) => ({ loop, round })),
  );
  const isOwn = (round: Round): boolean => round.id === call.own?.round;
  for (const { loop, round } of rounds.filter((each) => !call.own || isOwn(each.round) || isEarlier(each, call))) {
    const runsProofs = call.review?.asked.runsProofs ?? round.runsProofs;
    const results = runsProofs ? call.resultsOn(round.subject) : undefined;
    const step = stepOfRound(work, loop, round, call.readingOf(round.id), results);
    // Try to collect once, to tell a round that is still running from one that failed while no caller was waiting.
    if (step.is === "collect" && !isOwn(round) && !call.running.has(round.id)) return step;
    const isJoinable = !call.own && round.key === call.review?.target.key && step.is !== "fail";
    if (isJoinable) return { is: "join", loop: loop.id, round: round.id };
    if (step.is === "collect" && call.review) return { ...step, waits: true };
    if (step.is !== "collect" && (step.is !== "send" || isOwn(round))) return step;
  }
  return undefined;
}

/**
 * Checks whether a round began before the call's own round in the same loop. A verdict drops the loop's earlier rounds,
 * so their findings must be collected first.
 */
function isEarlier({ loop, round }: { loop: Loop; round: Round }, { own }: CallState): boolean {
  return loop.pending.indexOf(round) < loop.pending.findIndex(({ id }) => id === own?.round);
}

function afterOwnRound(ledger: Ledger, own: NonNullable<CallState["own"]>, { subject }: Target): Step {
  const loop = loopById(ledger, own.loop);
  const failure = loop?.pending.find(({ id }) => id === own.round)?.failure;
  if (failure?.is === "lost") return { is: "retry", because: "message-lost" };
  // Another caller's round may have overtaken this one. That round's verdict is used if it is about the same content.
  const isAnswered = failure || loop?.record?.round === own.round || isJudged(loop, subject);
  return loop && isAnswered
    ? { is: "done", outcome: { is: "verdict", loop, failure } }
    : { is: "retry", because: "ledger-moved" };
}

/**
 * Finds the loop that has already finished with exactly these claims on this content. This happens, for example, when a
 * caller repeats a call because it never received the verdict.
 */
function repeatedLoop(work: Work, { claims, isNew, isSecondLook }: Asked, { subject }: Target): Loop | undefined {
  const loop = work.loops.at(-1);
  if (isNew || !loop || loop.ended || claims.length === 0) return undefined;
  if (isSecondLook && !loop.record?.isSecondLook) return undefined;
  const wasHeard = ({ id, as }: Claim): boolean => {
    const finding = findingNamed(work, id);
    return (
      finding?.claim === as &&
      !finding.isClaimNew &&
      (finding.loop === loop.id || finding.closedIn === loop.record?.round)
    );
  };
  return claims.every(wasHeard) && isJudged(loop, subject) ? loop : undefined;
}

/**
 * Refuses a claimed fix, without a model turn, if its proof still fails and shows its expected text. The reviewer
 * decides instead if the claim has a note or the proof fails in another way, because the fix may have taken an approach
 * that the proof does not expect.
 */
function stepOfRefusing(
  work: Work,
  { claims }: Asked,
  target: Target & { subject: ReviewedChange },
  until: Severity | undefined,
  results: ProofResults,
): Step | undefined {
  const claimed = claims.flatMap(({ id, as, note }) => (as === "fixed" && !note && findingNamed(work, id)) || []);
  const provable = claimed.filter((finding) => stands(finding) && isBinding(finding.proof));
  const toRun = provable.filter((finding) => !results.has(runId(finding)));
  if (toRun.length > 0)
    return { is: "prove", findings: toRun, subject: target.subject, of: target.scope, isResultOnly: true };

  const refused = provable.flatMap((finding) => {
    const result = results.get(runId(finding));
    const isRefused = typeof result === "object" && result.proof.status === "reproduced";
    return isRefused && blocks({ ...finding, status: "open" }, until) ? { finding, result } : [];
  });
  const findings = refused.map(({ finding }) => finding);
  const loop = work.loops.find(({ id }) => id === (target.loop ?? findings[0]?.loop));
  const events = refused.map(
    ({ finding, result }): Event => ({ type: "proved", id: finding.key, ...result, loop: target.loop }),
  );
  return loop && findings.length > 0 ? { is: "done", outcome: { is: "refuted", loop, findings }, events } : undefined;
}

/** Checks whether the call only accepts findings or changes `--until`, and so has nothing new for the reviewer. */
function isOnlyBookkeeping(asked: Asked, loop: Loop, subject: ReviewedChange): boolean {
  const { claims, until, tested, images, isNew } = asked;
  const hasNews = claims.some(({ as }) => as !== "accepted") || tested !== undefined || images.length > 0 || isNew;
  const isSameBrief = (["intent", "focus", "nonGoals"] as const).every(
    (key) => asked[key] === undefined || asked[key] === loop.briefing[key],
  );
  const changesLedger = claims.length > 0 || (until !== undefined && until !== loop.briefing.until);
  return (
    changesLedger && !hasNews && isSameBrief && loop.pending.length === 0 && !loop.ended && isJudged(loop, subject)
  );
}

function isJudged(loop: Loop | undefined, subject: ReviewedChange | undefined): boolean {
  return (
    loop?.record !== undefined && subject !== undefined && isSameContent(loop.record.subject.changes, subject.changes)
  );
}
