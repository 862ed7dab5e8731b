// Which loops and findings are about this work. They hang on content, and a branch is only a label on a loop.
import { Failure } from "../../base/failure.ts";
import type { Change, Content, Ledger, Loop, Round, TrackedFinding } from "./records.ts";
import { awaitsAnswer, findingsOf, isOpen, isPlan, objectionsOf, stands } from "./standing.ts";

/** The change that a call is about, as far as it takes to tell whose it is. */
export interface PresentChange {
  /** The label that is checked out, and those of its branch's former names. */
  labels: string[];
  start: string | null;
  /** False if its start is only where the branch was first seen. */
  hasBase: boolean;
  /** Its files in scope. Undefined if they could not be worked out. */
  files?: readonly Change[];
  /** Every path that it touches, in scope or not. */
  paths: ReadonlySet<string>;
  /** The marks of its files, of the lines that it adds, and of the commits since the start and their file versions. */
  marks: ReadonlySet<string>;
  /** The marks of those of the loops' changes that the history before the start has taken in. */
  inBase: ReadonlySet<string>;
  /** The findings that the call names, as it spelt them. */
  claims: string[];
  /** The loops that are the call's own, whatever else holds. */
  own: string[];
}

/** It brings no loop here. */
export const NO_CHANGE: PresentChange = {
  labels: [],
  start: null,
  hasBase: true,
  paths: new Set(),
  marks: new Set(),
  inBase: new Set(),
  claims: [],
  own: [],
};

export interface Work {
  /** The one that was worked on last is last. */
  loops: Loop[];
  findings: TrackedFinding[];
  /** Those of the findings that keep the gate shut. */
  objections: TrackedFinding[];
  /** The label's loops whose work has ended: nothing blocks, and the base holds it. */
  landed: Loop[];
}

export const MARKS = {
  version: ({ path, after }: Pick<Change, "path" | "after">): string => `version ${path} ${after}`,
  patch: ({ path, patchId }: Change): string => `patch ${path} ${patchId}`,
  line: (path: string, line: string | undefined): string => `line ${path} ${line}`,
  /** Of a file that differs from HEAD, though it may be as it was at the start. */
  edit: (path: string): string => `edit ${path}`,
  commit: (id: string | null): string => `commit ${id}`,
  label: (label: string): string => `label ${label}`,
  finding: (id: string): string => `finding ${id.replace(/.*\//, "")}`,
  /** Of a loop that is open or objects. Every call looks at all of these. */
  awake: "awake",
};

export function select(ledger: Ledger, change: PresentChange): Work {
  const living = ledger.loops.filter(({ ended }) => ended !== "over");
  const held = living.filter((loop) => change.own.includes(loop.id) || isHeldBy(change, ledger, loop));
  const hasLanded = (loop: Loop): boolean => isInBase(change, loop) && !isObjecting(ledger, loop);
  const landed = withEarlier(ledger, living.filter(hasLanded)).filter(
    (loop) => !held.includes(loop) && !isObjecting(ledger, loop),
  );
  const labelled = living.filter((loop) => !landed.includes(loop) && isUnderLabel(change, ledger, loop));
  const found = withEarlier(ledger, [...held, ...labelled]);
  const claimed = living.filter((loop) => isClaimed(change, ledger, loop, found));
  const here = withEarlier(ledger, [...found, ...claimed]).filter(
    (loop) => claimed.includes(loop) || (!landed.includes(loop) && loop.ended !== "over"),
  );
  const loops = withoutCopies(here, change.labels);
  const ids = new Set(loops.map(({ id }) => id));
  const findings = ledger.findings.filter((finding) => ids.has(finding.loop) && !isElsewhere(change, ledger, finding));
  return {
    loops,
    findings,
    objections: objectionsOf({ findings }, loops),
    landed: landed.filter((loop) => change.labels.includes(loop.label) && !ids.has(loop.id) && loop.ended !== "over"),
  };
}

/** The loops to tell a caller of. Where nothing has changed since the last work ended, they are that work's. */
export function loopsToTell({ loops, landed }: Work, { paths }: PresentChange): Loop[] {
  return paths.size === 0 && loops.every(isPlan) ? [...landed, ...loops] : loops;
}

/** All that can bring a loop here. The store files the loop under these, so that a call reads no other. */
export function marksOf(ledger: Ledger, loop: Loop): string[] {
  if (loop.ended === "over") return [];
  if (isOpen(ledger, loop) || isObjecting(ledger, loop)) return [MARKS.awake];
  const ids = findingsOf(ledger, loop).map(({ id }) => MARKS.finding(id));
  const { files, faulty, commits } = ownContent(ledger, loop);
  return [...new Set([MARKS.label(loop.label), ...ids, ...marksIn([...files, ...faulty]), ...commits])];
}

/** The work's finding that a caller means by `F1` or `LOOP/F1`. A bare id that two of them have is refused. */
export function findingNamed({ findings }: Pick<Work, "findings">, name: string): TrackedFinding | undefined {
  const named = findings.filter((finding) => isNamed(finding, name));
  if (named.length > 1) throw new Failure({ cause: "ambiguous-finding", id: name, names: named.map(({ key }) => key) });
  return named[0];
}

/** What the author and the reviewer call each finding: its id, unless another of the work has that too. */
export function namesIn({ findings }: Pick<Work, "findings">): (finding: TrackedFinding) => string {
  const byId = Map.groupBy(findings, ({ id }) => id);
  return ({ id, key }) => ((byId.get(id)?.length ?? 0) > 1 ? key : id);
}

/** A store of format 2 may hold one loop in a copy for each branch. The copies' ids go on with `~`. */
export function publicId(loop: string): string {
  return loop.replace(/~.*/, "");
}

function isHeldBy(change: PresentChange, ledger: Ledger, loop: Loop): boolean {
  if (isPlan(loop)) return false;
  const { files, faulty, commits } = ownContent(ledger, loop);
  const telling = isOtherWork(change, loop) ? faulty : [...files, ...faulty];
  if ([...marksIn(telling), ...commits].some((mark) => change.marks.has(mark))) return true;
  // With no base there is nowhere to push to, so work that is merged still waits for its findings.
  if (!change.hasBase && isInBase(change, loop) && isObjecting(ledger, loop)) return true;
  // Files that are not committed go along to another branch, where they may be edited before any call sees them.
  const last = loop.contents.at(-1);
  if (!last || !isOpen(ledger, loop)) return false;
  const isOnItsCommit = last.head === change.start || change.marks.has(MARKS.commit(last.head));
  const paths = new Set(telling.map(({ path }) => path));
  const hasLine = ({ path, longestLine }: Change): boolean =>
    paths.has(path) && change.marks.has(MARKS.line(path, longestLine));
  return isOnItsCommit && last.changes.some(hasLine);
}

/**
 * Whether each has files that the other lacks. What they share is then chance, such as a new dependency, unless a finding
 * was raised on it. An answer that waits may raise one on any file.
 */
function isOtherWork({ files = [], paths }: PresentChange, loop: Loop): boolean {
  const reviewed = new Set(changesOf(loop).map(({ path }) => path));
  const holdsARound = loop.contents.some(
    ({ changes }) => changes.length > 0 && changes.every(({ path }) => paths.has(path)),
  );
  return !holdsARound && files.some(({ path }) => !reviewed.has(path)) && !loop.pending.some(awaitsAnswer);
}

function isUnderLabel(change: PresentChange, ledger: Ledger, loop: Loop): boolean {
  if (!hasLabel(change, loop)) return findingsOf(ledger, loop).some((each) => isLeftHere(change, ledger, loop, each));
  if (isPlan(loop) || (change.files?.length ?? change.paths.size) === 0) return true;
  // A loop about a commit may be about one that came before the start.
  if (loop.scope.commit && isOpen(ledger, loop)) return true;
  return loop.contents.some(({ changes }) => changes.length === 0 || changes.some((each) => touches(change, each)));
}

/** Whether a finding stands on a file that was committed under this label, though its loop has gone on under another. */
function isLeftHere(change: PresentChange, ledger: Ledger, loop: Loop, finding: TrackedFinding): boolean {
  const raised = stands(finding) ? contentOfRaising(ledger, finding) : undefined;
  if (!raised || !hasLabel(change, raised) || raised.head === raised.start) return false;
  return faultyChanges(ledger, loop, finding).some((each) => touches(change, each));
}

/** A file that has been moved has the same patch at another path. */
function touches({ paths, marks, files }: PresentChange, { path, patchId }: Change): boolean {
  return paths.has(path) || marks.has(MARKS.edit(path)) || files?.some((file) => file.patchId === patchId) === true;
}

/**
 * A loop may go on from a branch to one on top of it. Back beneath, a finding from up there counts only if its file is
 * here.
 */
function isElsewhere(change: PresentChange, ledger: Ledger, finding: TrackedFinding): boolean {
  const loop = ledger.loops.find(({ contents }) => contents.some(({ round }) => round === finding.raisedIn));
  const index = loop?.contents.findIndex(({ round }) => round === finding.raisedIn) ?? 0;
  const raised = loop?.contents[index];
  const cameFromHere = loop?.contents.slice(0, index).some((earlier) => hasLabel(change, earlier));
  if (!raised || !cameFromHere || hasLabel(change, raised) || !change.files?.length) return false;

  const cited = raised.changes.find(({ path }) => path === finding.file);
  if (!cited || touches(change, cited)) return false;
  if (change.marks.has(MARKS.version(cited)) || change.inBase.has(MARKS.version(cited))) return false;
  // Any call may conclude a round that is under way, and must then know all that the round was about.
  const isAboutIt = ({ failure, mayClose, subject }: Round): boolean =>
    !failure && (mayClose.includes(finding.key) || subject.changes.some(({ path }) => path === cited.path));
  const isUnderWay = ledger.loops.some(({ pending }) => pending.some(isAboutIt));
  return !isUnderWay && !change.claims.some((name) => isNamed(finding, name));
}

function hasLabel({ labels }: PresentChange, { label }: { label?: string }): boolean {
  return label !== undefined && labels.includes(label);
}

/** A bare id means a sleeping loop's finding only if no loop that is here has one of that id. */
function isClaimed({ claims }: PresentChange, ledger: Ledger, loop: Loop, found: Loop[]): boolean {
  const has = (each: Loop, name: string): boolean => findingsOf(ledger, each).some((finding) => isNamed(finding, name));
  return claims.some((name) => has(loop, name) && !found.some((other) => has(other, name)));
}

function isNamed({ id, key, loop }: TrackedFinding, name: string): boolean {
  return [id, key, `${publicId(loop)}/${id}`].some((each) => each.toUpperCase() === name.toUpperCase());
}

function isObjecting(ledger: Ledger, loop: Loop): boolean {
  return objectionsOf(ledger, [loop]).length > 0 || loop.pending.some(awaitsAnswer);
}

function isInBase({ inBase }: PresentChange, loop: Loop): boolean {
  return (loop.contents.at(-1)?.changes ?? []).some((change) => inBase.has(MARKS.version(change)));
}

/**
 * What is a loop's own: its files, those that its findings were raised on, and the marks of its commits. A branch on top
 * of a reviewed one holds that one's files too, and its loop must not go to that one for them.
 */
function ownContent(ledger: Ledger, loop: Loop): { files: Change[]; faulty: Change[]; commits: string[] } {
  const beneath = withEarlier(ledger, [loop]).filter(({ label }) => label !== loop.label);
  const inherited = new Set(marksIn(beneath.flatMap(changesOf)));
  const all = changesOf(loop);
  const own = all.filter((change) => !marksIn([change]).some((mark) => inherited.has(mark)));
  const faulty = findingsOf(ledger, loop).flatMap((finding) => faultyChanges(ledger, loop, finding));
  const isOnTop = own.length > 0 && own.length < all.length && !loop.pending.some(awaitsAnswer);
  if (isOnTop) return { files: own, faulty, commits: [] };
  const committed = loop.contents.filter(({ start, head }) => head !== start && !loop.scope.commit);
  return { files: all, faulty, commits: committed.map(({ head }) => MARKS.commit(head)) };
}

/** What a finding was raised on, in whichever loop that was: the change to its file, or else the whole round's. */
export function faultyChanges(ledger: Ledger, loop: Loop, finding: TrackedFinding): Change[] {
  if (!stands(finding) && finding.status !== "fixed") return [];
  const changes = contentOfRaising(ledger, finding)?.changes ?? changesOf(loop);
  const cited = changes.filter(({ path }) => path === finding.file);
  return cited.length > 0 ? cited : changes;
}

function contentOfRaising({ loops }: Ledger, { raisedIn }: TrackedFinding): Content | undefined {
  return loops.flatMap(({ contents }) => contents).find(({ round }) => round === raisedIn);
}

function changesOf({ contents }: Loop): Change[] {
  return contents.flatMap(({ changes }) => changes);
}

function marksIn(changes: Change[]): string[] {
  return changes.flatMap((change) => [MARKS.version(change), MARKS.patch(change)]);
}

/** These loops and all that they follow, in the ledger's order. */
function withEarlier(ledger: Ledger, loops: Loop[]): Loop[] {
  const ids = new Set(loops.map(({ id }) => id));
  const follows = new Map(ledger.loops.map((loop) => [loop.id, loop.follows]));
  for (const id of ids) for (const earlier of follows.get(id) ?? []) ids.add(earlier);
  return ledger.loops.filter(({ id }) => ids.has(id));
}

/** Of the copies of one loop only one counts: that of this label, else the one that has got furthest. */
function withoutCopies(loops: Loop[], labels: string[]): Loop[] {
  const rank = ({ label, turns }: Loop): number => (labels.includes(label) ? Number.MAX_SAFE_INTEGER : turns.length);
  const best = new Map(loops.toSorted((a, b) => rank(a) - rank(b)).map((loop) => [publicId(loop.id), loop]));
  return loops.filter((loop) => best.get(publicId(loop.id)) === loop);
}
