// What follows from a ledger: which findings stand, which of them block, and which verdict that allows.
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

/** Whether a finding is open or held. */
export function isUnresolved({ status }: Pick<TrackedFinding, "status">): boolean {
  return status === "open" || status === "held";
}

/** Whether a finding is unresolved, or was when its loop ended. */
export function stands(finding: Pick<TrackedFinding, "status">): boolean {
  return isUnresolved(finding) || finding.status === "abandoned";
}

/** The status of a finding that stands, once its author's claim has been heard. */
export function standingStatus({ claim }: Pick<TrackedFinding, "claim">): "open" | "held" {
  return claim === "held" ? "held" : "open";
}

/** Whether a finding is in the way of its loop's clean verdict. A hold clears only a matter of judgment. */
export function blocks(finding: Pick<TrackedFinding, "status" | "kind" | "severity">, until = MILDEST): boolean {
  const isDisputed = finding.status === "open" || (finding.status === "held" && finding.kind === "objective");
  return isDisputed && isAtLeast(finding.severity, until);
}

/** What keeps the gate shut: those findings of these loops that block, or did when their loop ended. A plan has none. */
export function objectionsOf({ findings }: Findings, loops: readonly Loop[]): TrackedFinding[] {
  const ofCode = new Map(loops.filter((loop) => !isPlan(loop)).map((loop) => [loop.id, loop]));
  const isObjection = (finding: TrackedFinding): boolean => {
    const loop = ofCode.get(finding.loop);
    const status = finding.status === "abandoned" ? standingStatus(finding) : finding.status;
    return loop !== undefined && blocks({ ...finding, status }, loop.briefing.until);
  };
  return findings.filter(isObjection).sort(bySeverity);
}

/** Whether a finding was accepted, or its proof was retired. That stays with the work. */
export function isOverruled({ status, proof }: TrackedFinding): boolean {
  return status === "accepted" || proof?.status === "retired";
}

/** The verdict that these findings allow. A clean one takes more than this: see `round.ts`. */
export function verdictFor(findings: readonly TrackedFinding[], rounds: number, until: Severity | undefined): Verdict {
  if (findings.some((each) => blocks(each, until))) return rounds >= ESCALATION_ROUND ? "escalate" : "needs-fixes";
  const isDisputed = findings.some((each) => isUnresolved(each) || each.status === "accepted");
  return isDisputed ? "clean-with-recorded-disagreements" : "clean";
}

/** The loop's latest verdict. A finding that has come since takes a clean one back. */
export function verdictOf(among: Findings, loop: Loop): Verdict | undefined {
  if (!loop.record) return undefined;
  const allowed = verdictFor(findingsOf(among, loop), loop.rounds, loop.briefing.until);
  return isClean(allowed) ? loop.record.verdict : allowed;
}

export function isClean(verdict: string | null | undefined): boolean {
  return verdict === "clean" || verdict === "clean-with-recorded-disagreements";
}

/** Whether a verdict approves its content: it is clean, about code, and all of that code is known to have been seen. */
export function approves(loop: Pick<Loop, "scope">, { verdict, unseen, isStale }: VerdictRecord): boolean {
  return isClean(verdict) && unseen !== null && !isStale && !isPlan(loop);
}

export function isOpen(among: Findings, loop: Loop): boolean {
  const isUnfinished = loop.pending.length > 0 || loop.record?.isStale === true;
  return !loop.ended && (isUnfinished || !isClean(verdictOf(among, loop)));
}

/** Whether an answer has yet to be collected, or to be given again in a form that can be read. */
export function awaitsAnswer(round: Round): boolean {
  return isUncollected(round) || (!round.failure && round.answers.at(-1)?.kind === "unreadable");
}

export function isUncollected({ failure, requests, answers }: Round): boolean {
  return !failure && requests.length > answers.length;
}

/** A commit changes nothing, and neither does a rebase that leaves the changed lines and their context as they were. */
export function isSameChange(one: Change, other: Change | undefined): boolean {
  if (one.path !== other?.path) return false;
  return one.before === other.before ? one.after === other.after : one.patchId === other.patchId;
}

export function isSameContent(one: readonly Change[], other: readonly Change[]): boolean {
  return one.length === other.length && one.every((change, index) => isSameChange(change, other[index]));
}
