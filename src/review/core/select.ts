// Decides which loops and findings apply to a change. Each applies on the branch where it was reviewed, and wherever
// its lines are. `test/review/select.test.ts` has the table of cases.
import { type HasLine, keyPhraseOf } from "./lines.ts";
import { MARKS, marksOfChange } from "./marks.ts";
import { isNamed, publicId } from "./names.ts";
import type { Change, Ledger, Loop, RoundContent } from "./records.ts";
import { awaitsAnswer, findingsOf, isOpen, isPlan, objectionsOf, stands } from "./standing.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

/** The facts about a call's change that are needed to tell which work it belongs to. */
export interface PresentChange {
  /** The label of the current checkout, and the labels of its branch's former names. */
  labels: string[];
  start: string | null;
  /** The changed files that are in scope, or undefined if they could not be worked out. */
  files?: readonly Change[];
  /** Every path that the change touches, whether or not it is in scope. */
  paths: ReadonlySet<string>;
  /** The paths with uncommitted edits. An edit may have returned a file to its state at the start. */
  edited: ReadonlySet<string>;
  /** The marks of the change's files and commits. */
  marks: ReadonlySet<string>;
  hasLine: HasLine;
  /** The findings that the call names, as it spelt them. */
  claims: string[];
  /** The loops that the call has begun or joined. They always apply. */
  own: string[];
}

/** An empty change, for which `select` finds no loop. */
export const NO_CHANGE: PresentChange = {
  labels: [],
  start: null,
  paths: new Set(),
  edited: new Set(),
  marks: new Set(),
  hasLine: () => false,
  claims: [],
  own: [],
};

/** The loops and findings that apply to a change. */
export interface Work {
  /** The loops, ordered so that the one most recently worked on comes last. */
  loops: Loop[];
  findings: TrackedFinding[];
  /** The findings that keep the gate shut. */
  objections: TrackedFinding[];
  /** The findings, of this work or another, that have cancelled the approval of one of the change's files. */
  cancellers: TrackedFinding[];
  /** The branch's finished loops: none of their findings blocks, and their lines are no longer in the change. */
  landed: Loop[];
}

/** The number of sampled lines in each file by which the store indexes a loop. */
const INDEXED_LINES = 3;

export function select(ledger: Ledger, change: PresentChange): Work {
  const living = ledger.loops.filter(({ ended }) => ended !== "over");
  const found = living.filter((loop) => change.own.includes(loop.id) || loopApplies(ledger, change, loop));
  const claimed = living.filter((loop) => found.includes(loop) || isClaimed(ledger, change, loop, found));
  const loops = withoutCopies(claimed, change.labels);
  const ids = new Set(loops.map(({ id }) => id));
  const findings = ledger.findings.filter(
    (finding) => ids.has(finding.loop) && findingApplies(ledger, change, finding),
  );
  const hasLanded = (loop: Loop): boolean =>
    change.labels.includes(loop.label) &&
    !blocksOrAwaitsAnswer(ledger, loop) &&
    loop.contents.at(-1)?.start !== change.start;
  return {
    loops,
    findings,
    objections: objectionsOf({ findings }, loops),
    cancellers: ledger.findings.filter(({ cancels }) => cancels?.some((mark) => change.marks.has(mark))),
    landed: living.filter((loop) => !ids.has(loop.id) && hasLanded(loop)),
  };
}

function loopApplies(ledger: Ledger, change: PresentChange, loop: Loop): boolean {
  if (isPlan(loop)) return change.labels.includes(loop.label);
  const isUnsettled = isOpen(ledger, loop) || blocksOrAwaitsAnswer(ledger, loop);
  const isOnItsBranch = (round: RoundContent): boolean => {
    if (!change.labels.includes(round.label ?? loop.label)) return false;
    // A loop about one commit may be about a commit from before the start.
    if (isUnsettled && loop.scope.commit) return true;
    const hasLeft = !isUnsettled && round.start !== change.start && !mayHaveAnyLine(change, round);
    return !hasLeft && (isEmpty(change) || round.changes.length === 0 || touches(change, round.changes));
  };
  // Without a base, merged work cannot be told from new work, so a blocking loop still applies after a merge.
  const isMerged = ({ head, start }: RoundContent): boolean => head !== start && change.marks.has(MARKS.merged(head));
  return (
    loop.contents.some((round) => isOnItsBranch(round) || hasCommit(change, round) || hasMostLines(change, round)) ||
    findingsOf(ledger, loop).some((finding) => isStandingOrFixed(finding) && hasCitedLines(ledger, change, finding)) ||
    (blocksOrAwaitsAnswer(ledger, loop) && loop.contents.some(isMerged))
  );
}

/**
 * Checks whether a finding applies to the change. Outside the branches on which it was found, a finding applies only if
 * the change also has the lines of the file that it cites.
 */
function findingApplies(ledger: Ledger, change: PresentChange, finding: TrackedFinding): boolean {
  const rounds = roundsOf(ledger, finding);
  const citesChangedFile = rounds.some(({ changes }) => changes.some(({ path }) => path === finding.file));
  if (!citesChangedFile || !change.files) return true;
  // A fix has replaced the lines of a settled finding, and its proof must still run wherever its file is changed.
  if (!stands(finding) && change.paths.has(finding.file ?? "")) return true;
  const wasFoundHere = (round: RoundContent): boolean =>
    change.labels.includes(round.label ?? change.labels[0] ?? "") ||
    hasCommit(change, round) ||
    change.marks.has(MARKS.merged(round.head));
  // Any call may conclude a round that is under way, and must then know all that the round was about.
  const isUnderWay = ledger.loops.some(({ pending }) =>
    pending.some(({ failure, listed, mayClose }) => !failure && [...listed, ...mayClose].includes(finding.key)),
  );
  const isClaimedHere = change.claims.some((name) => isNamed(finding, name));
  return rounds.some(wasFoundHere) || hasCitedLines(ledger, change, finding) || isUnderWay || isClaimedHere;
}

/** Checks whether the change adds a line that the finding cites, or has most of the changed lines of the cited file. */
export function hasCitedLines(ledger: Ledger, change: PresentChange, finding: TrackedFinding): boolean {
  const { file, citedLines = [] } = finding;
  return (
    citedLines.some((line) => change.hasLine(file ?? "", line)) ||
    roundsOf(ledger, finding).some((round) =>
      hasMostLines(change, { ...round, changes: round.changes.filter(({ path }) => path === file) }),
    )
  );
}

/**
 * Checks whether the change has more than half of the round's sampled lines. If the round added lines, at least one of
 * those must be among them.
 */
function hasMostLines(change: PresentChange, round: RoundContent): boolean {
  const lines = sampledLines(change, round);
  const added = lines.filter(({ isAdded }) => isAdded);
  const hasMost = lines.filter(({ isThere }) => isThere).length * 2 > lines.length;
  return hasMost && (added.length === 0 || added.some(({ isThere }) => isThere));
}

/**
 * Checks whether the change may still have any of the round's lines. A file that is changed but out of scope cannot be
 * inspected, so its lines may still be there.
 */
function mayHaveAnyLine(change: PresentChange, round: RoundContent): boolean {
  const isOutOfScope = ({ path }: Change): boolean =>
    change.paths.has(path) && !change.files?.some((file) => file.path === path);
  return round.changes.some(isOutOfScope) || sampledLines(change, round).some(({ isThere }) => isThere);
}

/**
 * Lists the round's sampled lines, and says whether the change has each. A file with no sample, as in an older store,
 * counts as one line, which is present if the change has the same version or patch of the file.
 */
function sampledLines(
  change: PresentChange,
  { changes, samples }: RoundContent,
): { isAdded: boolean; isThere: boolean }[] {
  return changes.flatMap((file) => {
    const isExact = marksOfChange(file).some((mark) => change.marks.has(mark));
    const sample = samples?.[file.path] ?? [];
    if (sample.length === 0) return { isAdded: true, isThere: isExact };
    return sample.map((line) => ({
      isAdded: line.startsWith("+"),
      isThere: isExact || change.hasLine(file.path, line),
    }));
  });
}

function hasCommit({ marks }: PresentChange, { start, head }: RoundContent): boolean {
  return head !== start && marks.has(MARKS.commit(head));
}

/**
 * Checks whether the change touches any of these files. Patches are compared too, because a moved file has the same
 * patch at another path.
 */
function touches({ paths, edited, files = [] }: PresentChange, changes: Change[]): boolean {
  const patches = new Set(changes.map(({ patchId }) => patchId));
  return (
    changes.some(({ path }) => paths.has(path) || edited.has(path)) || files.some(({ patchId }) => patches.has(patchId))
  );
}

function isEmpty({ files, paths }: PresentChange): boolean {
  return (files?.length ?? paths.size) === 0;
}

/**
 * Checks whether one of the call's claims names a finding of this loop. A bare id refers to a finding of a loop that
 * does not otherwise apply only if none of the applying loops has a finding with that id.
 */
function isClaimed(ledger: Ledger, { claims }: PresentChange, loop: Loop, found: Loop[]): boolean {
  const has = (each: Loop, name: string): boolean => findingsOf(ledger, each).some((finding) => isNamed(finding, name));
  return claims.some((name) => has(loop, name) && !found.some((other) => has(other, name)));
}

/** Checks whether a loop has an objection. A waiting answer counts too, because it may contain a blocking finding. */
function blocksOrAwaitsAnswer(ledger: Ledger, loop: Loop): boolean {
  return objectionsOf(ledger, [loop]).length > 0 || loop.pending.some(awaitsAnswer);
}

function isStandingOrFixed(finding: TrackedFinding): boolean {
  return stands(finding) || finding.status === "fixed";
}

/** Lists the rounds in which a finding was found, in whichever loop that was. */
function roundsOf({ loops }: Ledger, { raisedIn, seenIn = [] }: TrackedFinding): RoundContent[] {
  return loops.flatMap(({ contents }) => contents.filter(({ round }) => round === raisedIn || seenIn.includes(round)));
}

/** Lists what a finding was raised on: the change to its file, or else all the changes of that round. */
export function faultyChanges(ledger: Ledger, loop: Loop, finding: TrackedFinding): Change[] {
  const changes = roundsOf(ledger, finding)[0]?.changes ?? loop.contents.flatMap((round) => round.changes);
  const cited = changes.filter(({ path }) => path === finding.file);
  return cited.length > 0 ? cited : changes;
}

/** Keeps one copy of each loop of a format 2 store: that of this label, or else the one that has got furthest. */
function withoutCopies(loops: Loop[], labels: string[]): Loop[] {
  const rank = ({ label, turns }: Loop): number => (labels.includes(label) ? Number.MAX_SAFE_INTEGER : turns.length);
  const best = new Map(loops.toSorted((a, b) => rank(a) - rank(b)).map((loop) => [publicId(loop.id), loop]));
  return loops.filter((loop) => best.get(publicId(loop.id)) === loop);
}

/**
 * Lists the loops to report to a caller. If nothing has changed since the last work ended, the list includes that
 * work's loops.
 */
export function loopsToTell({ loops, landed }: Work, { paths }: PresentChange): Loop[] {
  return paths.size === 0 && loops.every(isPlan) ? [...landed, ...loops] : loops;
}

/** Lists the marks by which the store indexes a loop, so that a call reads only the loops that may apply. */
export function marksOf(ledger: Ledger, loop: Loop): string[] {
  const findings = findingsOf(ledger, loop);
  const cancelled = findings.flatMap(({ cancels = [] }) => cancels);
  if (loop.ended === "over") return cancelled;
  if (isOpen(ledger, loop) || blocksOrAwaitsAnswer(ledger, loop)) return [MARKS.awake];
  const ofRounds = loop.contents.flatMap(({ label, start, head, changes, samples = {} }) => [
    MARKS.label(label ?? loop.label),
    ...(head === start ? [] : [MARKS.commit(head)]),
    ...changes.flatMap(marksOfChange),
    ...Object.entries(samples).flatMap(([path, lines]) =>
      linesToIndex(lines).map((line) => MARKS.phrase(path, keyPhraseOf(line))),
    ),
  ]);
  const ofFindings = findings.flatMap(({ id, file, citedLines = [] }) => [
    MARKS.finding(id),
    ...citedLines.map((line) => MARKS.phrase(file ?? "", keyPhraseOf(line))),
  ]);
  return [...new Set([...cancelled, ...ofRounds, ...ofFindings])];
}

/** Picks the added lines of a sample if it has any, because a change that only removes the same lines is other work. */
function linesToIndex(sample: string[]): string[] {
  const added = sample.filter((line) => line.startsWith("+"));
  return (added.length > 0 ? added : sample).slice(0, INDEXED_LINES);
}
