// Works out from a ledger which findings stand, which of them block, and which verdict they allow.
import { bySeverity, isAtLeast, type Severity } from "./finding.ts";
import type { Change, Ledger, Loop, Round, Verdict, VerdictRecord } from "./records.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

const ESCALATION_ROUND = 5;
const MILDEST: Severity = "P3";

/** The whole ledger, or the part of it that is about one change. */
type Findings = Pick<Ledger, "findings">;

export function findingsOf({ findings }: Findings, loop: Pick<Loop, "id">): TrackedFinding[] {
  return findings.filter((finding) => finding.loop === loop.id);
}

export function loopById(ledger: Ledger, id: string | undefined): Loop | undefined {
  return ledger.loops.find((loop) => loop.id === id);
}

export function isPlan({ scope }: Pick<Loop, "scope">): boolean {
  return scope.kind === "plan";
}

/** Checks whether a finding is open or held. */
export function isUnresolved({ status }: Pick<TrackedFinding, "status">): boolean {
  return status === "open" || status === "held";
}

/** Checks whether a finding is unresolved, or was unresolved when its loop ended. */
export function stands(finding: Pick<TrackedFinding, "status">): boolean {
  return isUnresolved(finding) || finding.status === "abandoned";
}

/** Returns the status that a standing finding has once the author's claim is taken into account. */
export function standingStatus({ claim }: Pick<TrackedFinding, "claim">): "open" | "held" {
  return claim === "held" ? "held" : "open";
}

/**
 * Checks whether a finding prevents a clean verdict. A hold stops a finding from blocking only if the finding is a
 * matter of judgment.
 */
export function blocks(finding: Pick<TrackedFinding, "status" | "kind" | "severity">, until = MILDEST): boolean {
  const isDisputed = finding.status === "open" || (finding.status === "held" && finding.kind === "objective");
  return isDisputed && isAtLeast(finding.severity, until);
}

/**
 * Lists the findings of these loops that keep the gate shut: those that block, or that blocked when their loop ended. A
 * plan's findings never shut the gate.
 */
export function objectionsOf({ findings }: Findings, loops: readonly Loop[]): TrackedFinding[] {
  const ofCode = new Map(loops.filter((loop) => !isPlan(loop)).map((loop) => [loop.id, loop]));
  const isObjection = (finding: TrackedFinding): boolean => {
    const loop = ofCode.get(finding.loop);
    const status = finding.status === "abandoned" ? standingStatus(finding) : finding.status;
    return loop !== undefined && blocks({ ...finding, status }, loop.briefing.until);
  };
  return findings.filter(isObjection).sort(bySeverity);
}

/** Checks whether a finding was accepted or its proof was retired. Either fact stays on record for the whole work. */
export function isOverruled({ status, proof }: TrackedFinding): boolean {
  return status === "accepted" || proof?.status === "retired";
}

/** Returns the verdict that these findings allow. A clean verdict has further conditions, which `round.ts` checks. */
export function verdictFor(findings: readonly TrackedFinding[], rounds: number, until: Severity | undefined): Verdict {
  if (findings.some((each) => blocks(each, until))) return rounds >= ESCALATION_ROUND ? "escalate" : "needs-fixes";
  const isDisputed = findings.some((each) => isUnresolved(each) || each.status === "accepted");
  return isDisputed ? "clean-with-recorded-disagreements" : "clean";
}

/** Returns the loop's latest verdict. A blocking finding that has arrived since then overrides a clean verdict. */
export function verdictOf(among: Findings, loop: Loop): Verdict | undefined {
  if (!loop.record) return undefined;
  const allowed = verdictFor(findingsOf(among, loop), loop.rounds, loop.briefing.until);
  return isClean(allowed) ? loop.record.verdict : allowed;
}

export function isClean(verdict: string | null | undefined): boolean {
  return verdict === "clean" || verdict === "clean-with-recorded-disagreements";
}

/**
 * Checks whether a verdict approves its content. The verdict must be clean, not stale and about code, and the reviewer
 * must be known to have seen all of that code.
 */
export function approves(loop: Pick<Loop, "scope">, { verdict, unseen, isStale }: VerdictRecord): boolean {
  return isClean(verdict) && unseen !== null && !isStale && !isPlan(loop);
}

export function isOpen(among: Findings, loop: Loop): boolean {
  const isUnfinished = loop.pending.length > 0 || loop.record?.isStale === true;
  return !loop.ended && (isUnfinished || !isClean(verdictOf(among, loop)));
}

/** Checks whether a round's answer has yet to be collected, or to be given again in a readable form. */
export function awaitsAnswer(round: Round): boolean {
  return isUncollected(round) || (!round.failure && round.answers.at(-1)?.kind === "unreadable");
}

export function isUncollected({ failure, requests, answers }: Round): boolean {
  return !failure && requests.length > answers.length;
}

/**
 * Checks whether two changes to a file are the same. Committing a change keeps it the same, and so does a rebase that
 * leaves the changed lines and their context as they were.
 */
export function isSameChange(one: Change, other: Change | undefined): boolean {
  if (one.path !== other?.path) return false;
  return one.before === other.before ? one.after === other.after : one.patchId === other.patchId;
}

export function isSameContent(one: readonly Change[], other: readonly Change[]): boolean {
  return one.length === other.length && one.every((change, index) => isSameChange(change, other[index]));
}
