// What follows from a ledger.
import { isAtLeast } from "./finding.ts";
import type { Entry, Ledger, Loop, Round, Verdict } from "./records.ts";

const ESCALATION_ROUND = 5;

export function findingsOf(ledger: Ledger, loop: Loop): Entry[] {
  return ledger.findings.filter((entry) => entry.loop === loop.id);
}

/** Neither closed nor set aside. */
export function isListed({ status }: Pick<Entry, "status">): boolean {
  return status === "open" || status === "held";
}

/** The status of a finding that stands, once its author's claim has been heard. */
export function standingStatus({ claim }: Pick<Entry, "claim">): "open" | "held" {
  return claim === "held" ? "held" : "open";
}

/** Whether it stands in the way of a clean verdict. A hold clears only a matter of judgment. */
export function blocks(entry: Pick<Entry, "status" | "kind" | "severity">, until = SEVERITY_FLOOR): boolean {
  const stands = entry.status === "open" || (entry.status === "held" && entry.kind === "objective");
  return stands && isAtLeast(entry.severity, until);
}

const SEVERITY_FLOOR: Entry["severity"] = "P3";

/** The verdict that these findings allow. A clean one takes more than this: see `round/steps.ts`. */
export function verdictFor(findings: Entry[], rounds: number, until: Entry["severity"] | undefined): Verdict {
  if (findings.some((entry) => blocks(entry, until))) return rounds >= ESCALATION_ROUND ? "escalate" : "needs-fixes";
  const isDisputed = findings.some(
    (entry) => isListed(entry) || entry.status === "accepted" || entry.proof?.status === "retired",
  );
  return isDisputed ? "clean-with-recorded-disagreements" : "clean";
}

/** The loop's latest verdict. A finding that has come since takes a clean one back. */
export function verdictOf(ledger: Ledger, loop: Loop): Verdict | undefined {
  if (!loop.judgement) return undefined;
  const allowed = verdictFor(findingsOf(ledger, loop), loop.rounds, loop.briefing.until);
  return isClean(allowed) ? loop.judgement.verdict : allowed;
}

export function isClean(verdict: string | null | undefined): boolean {
  return verdict === "clean" || verdict === "clean-with-recorded-disagreements";
}

export function isOpen(ledger: Ledger, loop: Loop): boolean {
  return (
    !loop.ended && (loop.pending.length > 0 || loop.judgement?.isStale === true || !isClean(verdictOf(ledger, loop)))
  );
}

/** The one that was worked on last is last. */
export function openLoops(ledger: Ledger): Loop[] {
  return ledger.loops.filter((loop) => isOpen(ledger, loop));
}

export function loopById(ledger: Ledger, id: string): Loop | undefined {
  return ledger.loops.findLast((loop) => loop.id === id);
}

export interface RoundId {
  loop: string;
  round: string;
}

export function findPending(ledger: Ledger, id: RoundId): { loop: Loop; round: Round } | undefined {
  const loop = loopById(ledger, id.loop);
  const round = loop?.pending.find((each) => each.id === id.round);
  return loop && round && { loop, round };
}
