// Describes the present change as `select` needs it, and has the store read the loops that may apply to it.
import { collectingGarbage } from "../../base/memory.ts";
import { gitLines } from "../../git/run.ts";
import { lineFinder, phrasesOf } from "../core/lines.ts";
import { MARKS, marksOfChange } from "../core/marks.ts";
import type { Scope } from "../core/records.ts";
import type { PresentChange } from "../core/select.ts";
import { listCandidates } from "../diff/candidates.ts";
import type { FilePatch } from "../diff/hunks.ts";
import type { Snapshot } from "../diff/snapshot.ts";
import { labelsOf } from "../scope/scope.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { objectFolders } from "../store/snapshots.ts";

const MOST_COMMITS = "--max-count=1000";

/**
 * Describes the present change. `scope` is undefined if there is no known start, and `snapshot` is undefined if the
 * scope's files could not be worked out.
 */
export async function presentChange(
  workspace: Workspace,
  scope: Scope | undefined,
  snapshot: Snapshot | undefined,
  claims: string[] = [],
): Promise<PresentChange> {
  const { store, status, label } = workspace;
  const files = snapshot?.patches;
  const start = scope ? scope.start : status.head;
  const hasBase = scope !== undefined && (scope.kind !== "branch" || scope.name !== "");
  const commitsSince = async (from: string | null): Promise<string[]> => {
    if (store.isEmpty || !status.head || status.head === from || scope?.commit) return [];
    return gitLines(repositoryOf(workspace), [
      "rev-list",
      MOST_COMMITS,
      status.head,
      ...(from ? [`^${from}`] : []),
      "--",
    ]);
  };
  const [labels, paths, commits, merged] = await Promise.all([
    store.isEmpty ? [label] : labelsOf(workspace),
    pathsTouched(workspace, scope, snapshot),
    commitsSince(start),
    hasBase ? [] : commitsSince(null),
  ]);
  const marks = new Set([
    ...(files ?? []).flatMap(marksOfChange),
    ...commits.map(MARKS.commit),
    ...merged.map(MARKS.merged),
  ]);
  if (!store.isEmpty)
    store.load(marksToLoad([...marks, ...labels.map(MARKS.label), ...claims.map(MARKS.finding)], files));
  snapshot?.scratch.borrow(objectFolders(store));
  const edited = new Set(status.dirty.keys());
  return { labels, start, files, paths, edited, marks, hasLine: lineFinder(files ?? []), claims, own: [] };
}

/** Yields the marks one at a time, because a large change has too many phrases to hold in memory at once. */
function* marksToLoad(marks: string[], files: FilePatch[] = []): Generator<string> {
  yield* collectingGarbage(marks, 10_000);
  for (const file of collectingGarbage(files)) {
    for (const phrase of phrasesOf(file)) yield MARKS.phrase(file.path, phrase);
  }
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
