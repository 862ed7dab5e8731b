// Which lines of a change were written since the work's first round. A finding on one of them was made by a fix.
import { addedLineNumbers, type Pair, patchesOfKept } from "../change/hunks.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { withinOf } from "../core/fold.ts";
import type { Reading } from "../core/reading.ts";
import type { Loop, Scope } from "../core/records.ts";

/** `loops` are those of the work. A line that came with a rebase is new too, but the change does not add it. */
export async function fixLinesOf(
  { patches, scratch }: Snapshot,
  scope: Scope,
  loops: Loop[],
): Promise<Reading["fixLines"]> {
  const first = loops.find(({ follows }) => !loops.some(({ id }) => follows.includes(id)))?.contents[0];
  if (!first?.changes.length) return undefined;
  const wholeFiles = new Set<string>();
  const pairs: Pair[] = [];
  for (const { path, renamedFrom, after } of patches) {
    const was =
      first.changes.find((change) => change.path === path) ??
      first.changes.find((change) => change.path === renamedFrom || change.after === after);
    if (was && was.after !== after) pairs.push({ path, before: was.after, after });
    // A file that a narrower scope left out may have been there all along.
    else if (!was && first.within === withinOf(scope)) wholeFiles.add(path);
  }
  const edited = await patchesOfKept(scratch, pairs, "before");
  const written = new Map(edited.map((patch) => [patch.path, new Set(addedLineNumbers(patch))]));
  return patches
    .filter(({ path }) => wholeFiles.has(path) || written.has(path))
    .map((patch) => ({
      path: patch.path,
      lines: addedLineNumbers(patch).filter((line) => written.get(patch.path)?.has(line) ?? true),
    }));
}
