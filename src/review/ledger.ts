// The ledger is a pure fold over our briefs and Codex's answers, so it needs no storage.
import type { NativeReview } from "../codex/log/native-review.ts";
import { readBlock } from "./block.ts";
import { type Assessment, type Finding, isEmpty, SEVERITIES, type Severity } from "./finding.ts";
import { assessNative } from "./native.ts";
import { type BriefRecord, identify, type RoundRecord } from "./record.ts";

export type Verdict = "nothing-to-review" | "clean" | "clean-with-recorded-disagreements" | "needs-fixes" | "escalate";

export interface Entry extends Finding {
  status: "open" | "fixed" | "held" | "withdrawn";
  /** What the caller last said of it. An open finding that is claimed as fixed is one that Codex still lists. */
  claim: "fixed" | "held" | null;
  /** The note of a fix, or the reason for a hold. */
  note: string | null;
}

export interface Ledger {
  /** The latest round's record, answered or not. */
  record: RoundRecord;
  /** How many rounds have given a verdict. */
  round: number;
  summary: string;
  findings: Entry[];
  /** Why the latest round has given none. Its claims then wait for the next. */
  pending?: Exclude<Assessment, { kind: "findings" }> | { kind: "unanswered" };
}

export interface Step {
  record: BriefRecord;
  /** Neither is set if the turn failed or is still running. */
  answer?: string;
  native?: NativeReview;
}

const ESCALATION_ROUND = 5;

export function foldLedger(steps: Step[]): Ledger | undefined {
  return steps.reduce(addStep, undefined);
}

/** Undefined before the first round has been answered. */
export function verdictOf(ledger: Ledger): Verdict | undefined {
  if (ledger.round === 0) return undefined;
  if (blocking(ledger.findings).length > 0) return ledger.round >= ESCALATION_ROUND ? "escalate" : "needs-fixes";
  return ledger.findings.some(isListed) ? "clean-with-recorded-disagreements" : "clean";
}

export function isOpen(ledger: Ledger): boolean {
  return ledger.round === 0 || blocking(ledger.findings).length > 0;
}

/** The findings that stand in the way of a clean verdict, down to a severity. */
export function blocking<T extends Entry>(findings: T[], least: Severity = "P3"): T[] {
  return findings.filter(
    ({ status, kind, severity }) =>
      (status === "open" || (status === "held" && kind === "objective")) &&
      SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least),
  );
}

export function isListed({ status }: Entry): boolean {
  return status === "open" || status === "held";
}

/** The entries with a round's claims noted. Their status changes only with Codex's answer. */
export function withClaims(findings: Entry[], { fixed, held }: RoundRecord): Entry[] {
  return findings.map((entry) => {
    if (!isListed(entry)) return entry;
    if (Object.hasOwn(fixed, entry.id)) return { ...entry, claim: "fixed", note: fixed[entry.id] || null };
    return held[entry.id] ? { ...entry, claim: "held", note: held[entry.id] ?? null } : entry;
  });
}

function addStep(before: Ledger | undefined, step: Step): Ledger | undefined {
  const { record } = step;
  if (record.kind === "repair") {
    const isItsRepair = before?.pending && (record.of === undefined || record.of === identify(before.record));
    return isItsRepair ? addAnswer(before, step) : before;
  }
  const goesOn = before && record.round !== 1 && Bun.deepEquals(before.record.scope, record.scope);
  return addAnswer(goesOn ? { ...before, record } : { record, round: 0, summary: "", findings: [] }, step);
}

function addAnswer(ledger: Ledger, { record, answer, native }: Step): Ledger {
  if (answer === undefined && !native) return { ...ledger, pending: { kind: "unanswered" } };
  const assessment = native ? assessNative(native, ledger.findings) : readBlock(answer ?? "");
  if (assessment.kind !== "findings") return { ...ledger, pending: assessment };
  const { pending } = ledger;
  if (record.kind === "repair" && pending?.kind === "unreadable" && pending.objects && isEmpty(assessment)) {
    return { ...ledger, pending: { ...pending, reason: `${pending.reason}, and its second try lists nothing` } };
  }

  const entries = new Map(withClaims(ledger.findings, ledger.record).map((entry) => [entry.id, entry]));
  const listed = new Map(
    assessment.findings.map((finding) => [finding.id, relisted(finding, entries.get(finding.id))]),
  );
  const findings = [...entries.values()].filter(({ id }) => !listed.has(id)).map(dropped);
  return {
    record: ledger.record,
    round: ledger.round + 1,
    summary: assessment.summary,
    findings: [...findings, ...listed.values()].sort(bySeverity),
  };
}

function relisted(finding: Finding, before: Entry | undefined): Entry {
  // A hold must not pass to another finding that has been given an old id.
  const isReworded = before?.file && before.file === finding.file && before.severity <= finding.severity;
  const isSame = before && isListed(before) && (before.title === finding.title || isReworded);
  const { claim, note } = isSame ? before : { claim: null, note: null };
  return { ...finding, status: claim === "held" ? "held" : "open", claim, note };
}

function dropped(entry: Entry): Entry {
  return isListed(entry) ? { ...entry, status: entry.claim === "fixed" ? "fixed" : "withdrawn" } : entry;
}

function bySeverity(a: Entry, b: Entry): number {
  const number = ({ id }: Entry): string => id.padStart(32);
  return a.severity === b.severity ? (number(a) < number(b) ? -1 : 1) : a.severity < b.severity ? -1 : 1;
}
