// What git knows of whose a change is. It also has the store read the loops that may be about it.
import { digest } from "../../base/text.ts";
import { historyOf } from "../../git/history.ts";
import type { Change, Loop, Scope } from "../core/records.ts";
import { MARKS, type PresentChange } from "../core/select.ts";
import { isOpen, isPlan } from "../core/standing.ts";
import { objectFolders } from "../store/snapshots.ts";
import { listCandidates } from "./candidates.ts";
import { addedLines, type Pair, patchesOfKept } from "./hunks.ts";
import { labelsOf } from "./scope.ts";
import type { Snapshot } from "./snapshot.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** Older loops end with the later ones that follow them. */
const MOST_STARTS = 8;
const MOST_PATCHES = 200;

/** `scope` is undefined if there is no known start, and `snapshot` if the scope's files could not be worked out. */
export async function presentChange(
  workspace: Workspace,
  scope: Scope | undefined,
  snapshot: Snapshot | undefined,
  claims: string[] = [],
): Promise<PresentChange> {
  const { store, status, label } = workspace;
  const files = snapshot?.patches;
  const start = scope ? scope.start : status.head;
  const hasHistory = !store.isEmpty && status.head !== null && status.head !== start && !scope?.commit;
  const [labels, paths, history] = await Promise.all([
    store.isEmpty ? [label] : labelsOf(workspace),
    pathsTouched(workspace, scope, snapshot),
    hasHistory ? historyOf(repositoryOf(workspace), [status.head ?? "", ...(start ? [`^${start}`] : [])]) : undefined,
  ]);
  const marks = new Set([
    ...(files ?? []).flatMap((file) => [MARKS.version(file), MARKS.patch(file)]),
    ...(history?.commits ?? []).map(MARKS.commit),
    ...(history?.changes ?? []).map(MARKS.version),
  ]);
  const { loops } = store.load([...marks, ...labels.map(MARKS.label), ...claims.map(MARKS.finding)]);
  snapshot?.scratch.borrow(objectFolders(store));

  // An edit on top of a picked commit hides its patch from the change as a whole.
  const ofOthers = loops.filter((loop) => !labels.includes(loop.label) && isOpen(store.ledger, loop));
  const reviewed = ofOthers.flatMap(({ contents }) => contents.flatMap(({ changes }) => changes));
  for (const mark of await patchMarks(snapshot, history?.changes ?? [], reviewed)) marks.add(mark);
  const uncommitted = loops
    .flatMap(({ contents }) => contents.at(-1)?.changes ?? [])
    .filter(({ longestLine }) => longestLine);
  const watched = new Set(uncommitted.map(({ path }) => path));
  for (const file of files?.filter(({ path }) => watched.has(path)) ?? []) {
    for (const line of addedLines(file)) marks.add(MARKS.line(file.path, digest(line)));
  }
  for (const { path } of loops.flatMap(({ contents }) => contents.at(-1)?.changes ?? [])) {
    if (status.dirty.has(path)) marks.add(MARKS.edit(path));
  }
  const hasBase = scope !== undefined && (scope.kind !== "branch" || scope.name !== "");
  const mayBeHere = ({ label: its, contents }: Loop): boolean =>
    !hasBase || labels.includes(its) || contents.some(({ changes }) => changes.some(({ path }) => paths.has(path)));
  const living = loops.filter((loop) => !isPlan(loop) && loop.ended !== "over" && mayBeHere(loop));
  const inBase = await takenIn(workspace, start, living, snapshot);
  return { labels, start, hasBase, files, paths, marks, inBase, claims, own: [] };
}

async function pathsTouched(
  workspace: Workspace,
  scope: Scope | undefined,
  snapshot: Snapshot | undefined,
): Promise<Set<string>> {
  if (!scope) return new Set(workspace.status.dirty.keys());
  if (snapshot && scope.paths.length + scope.excludes.length === 0) {
    const renamed = snapshot.patches.flatMap(({ renamedFrom }) => renamedFrom ?? []);
    return new Set([...[...snapshot.patches, ...snapshot.skipped].map(({ path }) => path), ...renamed]);
  }
  const candidates = await listCandidates(workspace, { ...scope, paths: [], excludes: [] }).catch(() => []);
  return new Set(candidates.map(({ path }) => path));
}

/** The marks of the loops' changes that have come into the history of `start` since, as they were or as the same patch. */
async function takenIn(
  workspace: Workspace,
  start: string | null,
  loops: Loop[],
  snapshot: Snapshot | undefined,
): Promise<Set<string>> {
  const contents = loops
    .flatMap((loop) => loop.contents)
    .filter((content) => start !== null && content.start !== start);
  const byStart = [...Map.groupBy(contents, (content) => content.start)].slice(-MOST_STARTS);
  const found: Change[] = [];
  for (const [earlier, alike] of byStart) {
    const changes = alike.flatMap((content) => content.changes);
    const paths = new Set(changes.map(({ path }) => path));
    const revisions = [start ?? "", ...(earlier ? [`^${earlier}`] : [])];
    const history = await historyOf(
      repositoryOf(workspace),
      revisions,
      [...paths].filter((path) => !path.includes("\n")),
    );
    const gained = history.changes.filter(({ path }) => paths.has(path));
    const marks = new Set([...gained.map(MARKS.version), ...(await patchMarks(snapshot, gained, changes))]);
    found.push(...changes.filter((change) => marks.has(MARKS.version(change)) || marks.has(MARKS.patch(change))));
  }
  return new Set(found.map(MARKS.version));
}

/** The marks of the patches that may be `wanted` ones, made on another base. `committed` has the newest first. */
async function patchMarks(snapshot: Snapshot | undefined, committed: Pair[], wanted: Change[]): Promise<string[]> {
  const versions = new Set(committed.map(MARKS.version));
  const paths = new Set(wanted.filter((change) => !versions.has(MARKS.version(change))).map(({ path }) => path));
  const pairs = runsOf(committed.filter(({ path }) => paths.has(path)))
    .take(MOST_PATCHES)
    .toArray();
  return snapshot ? (await patchesOfKept(snapshot.scratch, pairs)).map(MARKS.patch) : [];
}

/** What each commit did to a file, then each two in a row, and so on: a change and its fixes are often committed apart. */
function* runsOf(committed: Pair[]): Generator<Pair> {
  const byFile = [...Map.groupBy(committed, ({ path }) => path).values()];
  for (let length = 1; byFile.some((edits) => edits.length >= length); length++) {
    for (const edits of byFile) {
      for (const [index, last] of edits.entries()) {
        const first = edits[index + length - 1];
        if (first) yield { ...last, before: first.before };
      }
    }
  }
}
