// Decides whether a change passes the gate: all of it must be approved, and no finding may object to it.
import { isSerious } from "./cancel.ts";
import type { Change, Ledger, Loop, RoundContent } from "./records.ts";
import { hasCitedLines, type PresentChange, select, type Work } from "./select.ts";
import { awaitsAnswer, isPlan, isSameChange } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

export interface JudgedChange extends PresentChange {
  /** The paths whose change clean verdicts have approved. */
  approved: ReadonlySet<string>;
  /** The paths that need no approval. */
  prose: ReadonlySet<string>;
}

export interface GateResult {
  isPassed: boolean;
  covered: string[];
  unreviewed: string[];
  objections: TrackedFinding[];
  /** The loops that have an answer waiting to be collected. Such an answer may contain an objection. */
  waiting: Loop[];
  /**
   * The files whose fixes have been left out or reverted. A fix is listed if its absence makes an approved file count as
   * unreviewed, or if its finding is serious and the change has the file as it was before the fix.
   */
  undone: string[];
}

/** A file that was changed to fix a finding, and whose change is now left out or reverted. */
export interface UndoneFix {
  /** Combines the id of the round that closed the finding with the file's path. */
  id: string;
  path: string;
  finding: TrackedFinding;
  /** The paths that were under review together with this file. */
  beside: string[];
}

export function gate(ledger: Ledger, change: JudgedChange): GateResult {
  const work = select(ledger, change);
  const files = change.files ?? [];
  const undone = undoneFixes(ledger, work, change);
  const unexcused = (file: Change): UndoneFix[] =>
    undone.filter((fix) => fix.beside.includes(file.path) && !isExcused(work, fix, file));
  const isCovered = (file: Change): boolean => change.approved.has(file.path) && unexcused(file).length === 0;
  const uncovered = files.filter((file) => !isCovered(file) && !change.prose.has(file.path));
  const waiting = work.loops.filter((loop) => !isPlan(loop) && loop.pending.some(awaitsAnswer));
  const { objections } = work;
  const fixesToReport = (file: Change): UndoneFix[] =>
    unexcused(file).filter(
      ({ path, finding }) => change.approved.has(file.path) || (path === file.path && isSerious(finding)),
    );
  return {
    isPassed: change.files !== undefined && uncovered.length + objections.length + waiting.length === 0,
    covered: pathsOf(files.filter(isCovered)),
    unreviewed: pathsOf(uncovered),
    objections,
    waiting,
    undone: pathsOf(uncovered.flatMap(fixesToReport)),
  };
}

/**
 * Lists the files whose fixes the present change no longer contains. A fix is everything that changed between the round
 * that raised a finding and the round that closed it.
 */
export function undoneFixes(ledger: Ledger, work: Work, change: PresentChange): UndoneFix[] {
  const ofCode = ledger.loops.filter((loop) => !isPlan(loop));
  const contents = new Map(ofCode.flatMap((loop) => loop.contents).map((content) => [content.round, content]));
  return work.findings.flatMap((finding) => {
    const [faulty, fixed] = [contents.get(finding.raisedIn ?? ""), contents.get(finding.closedIn ?? "")];
    if (finding.status !== "fixed" || !faulty || !fixed) return [];
    const beside = pathsOf([...faulty.changes, ...fixed.changes]);
    // A stacked branch has the faulty lines with edits of its own, so its file matches a round other than `faulty`.
    const earlier = [...contents.values()].filter(({ order = 0 }) => order < (fixed.order ?? 0));
    const predatesFix = (file: Change): boolean =>
      earlier.some(({ changes }) => changes.some((each) => isSameResult(file, each))) &&
      hasCitedLines(ledger, change, { ...finding, file: file.path });
    const paths = [...undonePaths(faulty, fixed, beside, change, predatesFix), ...unreadAndGone(faulty, fixed, change)];
    return paths.map((path) => ({ id: `${fixed.round} ${path}`, path, finding, beside }));
  });
}

function undonePaths(
  faulty: RoundContent,
  fixed: RoundContent,
  paths: string[],
  change: PresentChange,
  predatesFix: (file: Change) => boolean,
): string[] {
  const byPath = (changes: readonly Change[]): Map<string, Change> => new Map(changes.map((each) => [each.path, each]));
  const [before, after, present] = [byPath(faulty.changes), byPath(fixed.changes), byPath(change.files ?? [])];
  return paths.filter((path) => {
    const [whenRaised, whenFixed, now] = [before.get(path), after.get(path), present.get(path)];
    const isPartOfFix = whenFixed ? !isSameChange(whenFixed, whenRaised) : faulty.within === fixed.within;
    if (!isPartOfFix) return false;
    if (now) return isSameChange(now, whenRaised) || (!isSameResult(now, whenFixed) && predatesFix(now));
    return whenFixed !== undefined && !change.paths.has(path);
  });
}

/** Lists the findings that were fixed on another branch, although this change still adds a line that they cite. */
export function fixedElsewhere({ loops, findings }: Work, { labels, hasLine }: PresentChange): TrackedFinding[] {
  const roundsHere = loops.flatMap(({ contents }) => contents).filter(({ label = "" }) => labels.includes(label));
  return findings.filter(
    ({ status, closedIn, file, citedLines = [] }) =>
      status === "fixed" &&
      !roundsHere.some(({ round }) => round === closedIn) &&
      citedLines.some((line) => hasLine(file ?? "", line)),
  );
}

/** Checks whether two changes are the same, or lead to the same version of a file from different starts. */
function isSameResult(one: Change, other: Change | undefined): boolean {
  return isSameChange(one, other) || (one.path === other?.path && one.after === other.after);
}

/**
 * Lists the files of a fix that the fixing round did not cover, and that are no longer changed. The content of such a
 * file is unknown, so the only possible check is whether it is changed at all.
 */
function unreadAndGone(faulty: RoundContent, fixed: RoundContent, change: PresentChange): string[] {
  if (!faulty.unread || !fixed.unread) return [];
  const changedBefore = new Set([...faulty.unread, ...pathsOf(faulty.changes)]);
  return fixed.unread.filter((path) => !changedBefore.has(path) && !change.paths.has(path));
}

/** Checks whether a clean verdict has judged this exact change to the file while the fix was undone. */
function isExcused({ loops }: Work, fix: UndoneFix, file: Change): boolean {
  return loops
    .flatMap(({ contents }) => contents)
    .some(({ excuses, changes }) => excuses.includes(fix.id) && changes.some((each) => isSameChange(each, file)));
}

function pathsOf(files: { path: string }[]): string[] {
  return [...new Set(files.map(({ path }) => path))].sort();
}
