// Decides the next step of a round that is under way. This is where a `clean` verdict is decided, based on the round's
// record and the results of the proofs.

import {
  binds,
  caveatsOf,
  effectsOfFailures,
  failsNow,
  loopsBehind,
  type Results,
  withBindingProofs,
  withNewProofs,
} from "./binding.ts";
import type { Event } from "./events.ts";
import type { Closing, Severity } from "./finding.ts";
import { runId } from "./proof.ts";
import { type Hunk, pathsOfHunks, type RequiredHunks, unseenHunks } from "./reading.ts";
import type { Loop, Request, ReviewedChange, Round, RoundFailure, Scope, Verdict, VerdictRecord } from "./records.ts";
import type { Work } from "./select.ts";
import { blocks, isClean, isPlan, isUnresolved, standingStatus, stands, verdictFor } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

export type FollowUp =
  | { purpose: "repair"; reason: string }
  | { purpose: "silence"; findings: TrackedFinding[] }
  | { purpose: "unseen"; hunks: Hunk[] };

export interface FollowUpStep {
  is: "send";
  loop: Loop;
  round: Round;
  question: FollowUp;
}

export interface ProveStep {
  is: "prove";
  findings: TrackedFinding[];
  /** The content that the proofs must run on for their results to count. */
  subject: ReviewedChange;
  /**
   * The loop or scope whose files are compared with `subject`. A call's scope may differ from the scope that its loop
   * has had so far.
   */
  of: Loop | Scope;
  /** The loop for whose verdict the proofs run. */
  loop?: string;
  /** Whether only the results are recorded. What follows from a failure is then decided once the answer is known. */
  isResultOnly?: boolean;
}

export interface ConcludeStep {
  is: "conclude";
  events: Event[];
  loop: Loop;
  record: VerdictRecord;
  /** The keys of the findings that the verdict knew of. */
  knew: string[];
}

export type RoundStep =
  | { is: "collect"; loop: Loop; round: Round; request: Request }
  | FollowUpStep
  | { is: "fail"; events: Event[] }
  | ProveStep
  | { is: "record"; events: Event[] }
  | ConcludeStep;

const MOST_UNSEEN_MESSAGES = 3;

/** Returns the next step of a round. `reading` is undefined if the round's folder has been lost. */
export function stepOfRound(
  work: Work,
  loop: Loop,
  round: Round,
  reading: RequiredHunks | undefined,
  results: Results,
): RoundStep {
  const send = (question: FollowUp): RoundStep => ({ is: "send", loop, round, question });
  const fail = (failure: RoundFailure): RoundStep => ({
    is: "fail",
    events: [{ type: "failed", loop: loop.id, round: round.id, failure }],
  });
  const request = round.requests[round.answers.length];
  if (request) return { is: "collect", loop, round, request };
  const last = round.answers.at(-1);
  if (!last || !reading) return fail({ is: "lost" });
  if (last.kind === "not-reviewed") return fail({ is: "not-read", quote: last.text });

  const purposes = round.requests.map(({ purpose }) => purpose);
  const repaired = purposes.at(-1) === "repair" ? round.answers.at(-2) : undefined;
  if (last.kind === "unreadable") {
    if (!repaired) return send({ purpose: "repair", reason: last.text });
    return fail({ is: "unreadable", reason: last.text, quote: last.quote });
  }
  if (repaired?.findsFault && last.listed.length === 0) {
    return fail({
      is: "unreadable",
      reason: `${repaired.text}, and its second try lists nothing`,
      quote: repaired.quote,
    });
  }

  const closings = closingsOf(work, round);
  const findings = findingsAfter(work, closings);
  const unaddressed = new Set(round.mustAddress).difference(new Set(round.listed));
  const silent = findings.filter((finding) => stands(finding) && unaddressed.has(finding.key));
  if (silent.length > 0 && !purposes.includes("silence")) return send({ purpose: "silence", findings: silent });

  const unseen = unseenHunks(reading, round.seenHunks);
  const mayBeClean = !findings.some((finding) => finding.loop === loop.id && blocks(finding, loop.briefing.until));
  if (mayBeClean && unseen.length > 0 && !round.isBlind) {
    const isSpent = purposes.filter((purpose) => purpose === "unseen").length >= MOST_UNSEEN_MESSAGES;
    return isSpent ? fail({ is: "unseen", paths: pathsOfHunks(unseen) }) : send({ purpose: "unseen", hunks: unseen });
  }
  return conclusion(work, loop, round, closings, round.isBlind ? null : pathsOfHunks(unseen), results);
}

/**
 * Judges the content of a loop's last verdict again. Returns undefined if the loop has no verdict, or if the new
 * verdict would be clean although the reviewer is not known to have seen all of the content.
 */
export function stepOfRejudging(
  work: Work,
  loop: Loop,
  until: Severity | undefined,
  results: Results,
): ProveStep | ConcludeStep | undefined {
  if (!loop.record) return undefined;
  const verdict = verdictAmong(work, work.findings, loop, loop.rounds, until);
  if (isClean(verdict) && loop.record.unseen?.length !== 0) return undefined;
  const binding = isClean(verdict) ? withBindingProofs(work, work.findings, loop, until) : [];
  const toRun = results ? binding.filter((each) => !results.has(runId(each))) : [];
  if (toRun.length > 0) return { is: "prove", findings: toRun, subject: loop.record.subject, of: loop, loop: loop.id };
  const caveats = caveatsOf(binding, results);
  const knew = knownTo(work.findings, [], until);
  const events: Event[] = [{ type: "rejudged", loop: loop.id, verdict, until, knew, ...caveats }];
  return { is: "conclude", events, loop, record: { ...loop.record, verdict, ...caveats }, knew };
}

function conclusion(
  work: Work,
  loop: Loop,
  round: Round,
  closings: Closing[],
  unseen: string[] | null,
  results: Results,
): RoundStep {
  const { until } = loop.briefing;
  const fixed = new Set(closings.filter(({ as }) => as === "fixed").map(({ id }) => id));
  const isUnmet = (finding: TrackedFinding): boolean => fixed.has(finding.key) && failsNow(finding, results);
  const unmet = work.findings.filter(isUnmet);
  const closed = closings.filter(({ id }) => !unmet.some(({ key }) => key === id));
  const findings = findingsAfter(work, closed);
  const verdict = verdictAmong(work, findings, loop, loop.rounds + 1, until);

  const named = work.cancellers.filter(({ key }) => round.cancellers?.some((each) => each.key === key));
  const fromElsewhere = named.filter(({ key }) => !findings.some((each) => each.key === key));
  // Skip a proof whose cited file is not in the change: the missing file alone could cause the expected failure.
  const provable = fromElsewhere.filter(({ file }) => round.subject.changes.some(({ path }) => path === file));
  const binding = isClean(verdict)
    ? [...withBindingProofs(work, findings, loop, until), ...provable.filter((each) => binds(each, until))]
    : [];
  const needed = [...withNewProofs(findings, loop), ...unmet, ...binding];
  const toRun = needed.filter((each) => results?.has(runId(each)) === false);
  if (toRun.length > 0) {
    const unique = [...new Map(toRun.map((each) => [each.key, each])).values()];
    return { is: "prove", findings: unique, subject: round.subject, of: loop, isResultOnly: true };
  }
  const events = effectsOfFailures([...unmet, ...binding], work, loop, closings, results);
  if (events.length > 0) return { is: "record", events };

  const summary = round.answers.findLast(
    ({ kind }, turn) => kind === "findings" && round.requests[turn]?.purpose !== "silence",
  );
  const { id, subject, unchecked, isSecondLook, tested } = round;
  const record = {
    round: id,
    verdict,
    summary: summary?.text ?? "",
    subject,
    unseen,
    unchecked,
    isSecondLook,
    tested,
    ...caveatsOf([...unmet, ...binding], results),
  };
  // The first round on the code has been told about the plan's findings, so the plan's loop can end.
  const plans = isPlan(loop) || loop.rounds > 0 ? [] : work.loops.filter(isPlan);
  const told = new Set([...round.mayClose, ...round.listed, ...named.map(({ key }) => key)]);
  const knew = knownTo(
    findings.filter(
      (finding) =>
        finding.loop === loop.id || told.has(finding.key) || ["accepted", "withdrawn"].includes(finding.status),
    ),
    fromElsewhere,
    until,
  );
  const concluded: Event[] = [
    { type: "concluded", loop: loop.id, round: id, closed, record, knew },
    ...plans.map((plan): Event => ({ type: "ended", loop: plan.id, why: "over" })),
  ];
  return { is: "conclude", events: concluded, loop, record, knew };
}

/**
 * Lists the keys of the findings whose cancelled approvals a verdict may restore. A finding of the work that still
 * blocks is left out, so it keeps its cancellations whatever another loop's verdict says.
 */
function knownTo(ofWork: TrackedFinding[], fromElsewhere: TrackedFinding[], until: Severity | undefined): string[] {
  const isSettled = (each: TrackedFinding): boolean =>
    !stands(each) || !blocks({ ...each, status: standingStatus(each) }, until);
  return [...ofWork.filter(isSettled), ...fromElsewhere].map(({ key }) => key);
}

/**
 * Lists the findings that the round closes. A finding closes if the reviewer explicitly closes it, or if the author
 * claimed a fix and the answers do not mention the finding at all.
 */
function closingsOf({ findings }: Work, round: Round): Closing[] {
  const stated = new Map(round.closed.map((closing) => [closing.id, closing]));
  const mayClose = new Set(round.mayClose).difference(new Set(round.listed));
  const unopposed = new Set(round.claimedFixed).difference(new Set([...round.doubted, ...(round.flaky ?? [])]));
  return findings
    .filter((finding) => stands(finding) && mayClose.has(finding.key))
    .flatMap(({ key }) => stated.get(key) ?? (unopposed.has(key) ? { id: key, as: "fixed" as const, why: "" } : []));
}

/** Returns the work's findings with the statuses that they have after these closings and the author's holds. */
function findingsAfter({ findings }: Work, closings: Closing[]): TrackedFinding[] {
  const closed = new Map(closings.map(({ id, as }) => [id, as]));
  return findings.map((finding) => {
    return {
      ...finding,
      status: closed.get(finding.key) ?? (isUnresolved(finding) ? standingStatus(finding) : finding.status),
    };
  });
}

/** Computes a loop's verdict from its own findings and from those that the author accepted earlier in the work. */
function verdictAmong(
  work: Work,
  findings: TrackedFinding[],
  loop: Loop,
  rounds: number,
  until: Severity | undefined,
): Verdict {
  const loops = loopsBehind(work, loop);
  const counts = (finding: TrackedFinding): boolean =>
    finding.loop === loop.id || (loops.has(finding.loop) && finding.status === "accepted");
  return verdictFor(findings.filter(counts), rounds, until);
}
