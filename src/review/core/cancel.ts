// A blocking finding cancels older approvals, and a later clean verdict that knew of it restores them. Both are part of
// the fold, so a cancellation is written in the same step as its finding, and no kill or other caller can come between.
import { isAtLeast } from "./finding.ts";
import { MARKS, marksOfChange } from "./marks.ts";
import type { Change, Ledger, Loop } from "./records.ts";
import { blocks, loopById, standingStatus, stands } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

/** Checks whether a finding is serious enough to cancel approvals. A minor matter of judgment is not. */
export function isSerious({ kind, severity }: Pick<TrackedFinding, "kind" | "severity">): boolean {
  return kind === "objective" || isAtLeast(severity, "P1");
}

/**
 * Records that a finding was found in a round. A blocking finding cancels the approvals of the round's work and those
 * of the file version that it cites. `version` gives that version if the file was outside the round's scope.
 */
export function withCancellations(
  ledger: Ledger,
  loop: Loop,
  finding: TrackedFinding,
  { round, version }: { round: string | undefined; version?: string },
): TrackedFinding {
  const content = loop.contents.find((each) => each.round === round);
  if (!content || !stands(finding)) return finding;
  const seenIn = [...new Set([...(finding.seenIn ?? []), content.round])];
  const isBlocking = blocks({ ...finding, status: standingStatus(finding) }, loop.briefing.until);
  if (!isBlocking || !isSerious(finding) || loop.scope.kind === "plan") return { ...finding, seenIn };

  const work = [loop, ...(content.beside ?? loop.follows).flatMap((id) => loopById(ledger, id) ?? [])];
  const approved = work.flatMap(({ contents }) => contents).filter(({ isApproved }) => isApproved);
  const cited = content.changes.filter(({ path }) => path === finding.file);
  const marks = [
    ...[...approved.flatMap(({ changes }) => changes), ...cited].flatMap(marksOfChange),
    ...(version && finding.file ? [MARKS.version({ path: finding.file, after: version })] : []),
  ];
  return { ...finding, seenIn, cancels: [...new Set([...(finding.cancels ?? []), ...marks])] };
}

/**
 * Returns the known findings that had cancelled the approval of one of these changes, with that cancellation removed.
 */
export function withRestorations({ findings }: Ledger, known: string[], approved: Change[]): TrackedFinding[] {
  const marks = new Set(approved.flatMap(marksOfChange));
  return findings
    .filter(({ key, cancels }) => known.includes(key) && cancels?.some((mark) => marks.has(mark)))
    .map((finding) => ({ ...finding, cancels: finding.cancels?.filter((mark) => !marks.has(mark)) }));
}
