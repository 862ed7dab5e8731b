// Works out what a round's reviewer has to read, and keeps that in the store so that any later call can collect the
// answer.
import { join } from "node:path";
import { writePrivately } from "../../base/files.ts";
import { packObjects } from "../../git/objects.ts";
import { blobOf } from "../../git/versions.ts";
import { withinOf } from "../core/fold.ts";
import { type RequiredHunks, RequiredHunksSchema } from "../core/reading.ts";
import type { Loop, Scope, Seen } from "../core/records.ts";
import { addedLineNumbers, type FilePatch, type Pair, patchesOfKept } from "../diff/hunks.ts";
import { MOST_BYTES } from "../diff/limit.ts";
import type { Snapshot } from "../diff/snapshot.ts";
import { readOrSkip, toStored } from "../store/files.ts";
import { keepFolder } from "../store/snapshots.ts";
import type { Page } from "./patch.ts";

const READING_FILE = "reading.json";

const TEST_PATH =
  /(^|\/)(_*(tests?|specs?|e2e|fixtures?|testdata|snapshots|mocks)_*\/|test_[^/]*$)|[._](test|spec)\.\w+$|\.snap$/i;

/** Lists the hunks that the reviewer has to read, with source files before tests and fixtures. */
export async function readingOf(snapshot: Snapshot, seen: Seen): Promise<RequiredHunks> {
  const seenIds = new Set(seen.hunks);
  const changes = await changesSince(snapshot, seen);
  const patches = snapshot.patches.toSorted((a, b) => Number(TEST_PATH.test(a.path)) - Number(TEST_PATH.test(b.path)));
  const files = patches.map(({ path, hunks: whole }) => {
    const since = whole.length > 0 ? changes.get(path)?.hunks : undefined;
    return {
      path,
      whole,
      carried: [...whole, ...(since ?? [])].map(({ id }) => id).filter((id) => seenIds.has(id)),
      since,
    };
  });
  return { files };
}

/**
 * Returns, for each file that was seen in full in an earlier version, the patch from that version to the present one.
 */
export async function changesSince(
  { patches, scratch }: Snapshot,
  seen: Seen,
): Promise<Map<string, Pick<FilePatch, "hunks">>> {
  const byPath = Map.groupBy(seen.changes, ({ path }) => path);
  const since = new Map<string, Pick<FilePatch, "hunks">>();
  const pairs: Pair[] = [];
  for (const { path, before, after, patchId } of patches) {
    const earlier = byPath.get(path) ?? [];
    const baseline = earlier.find((change) => change.before === before);
    const isRebased = earlier.some((change) => change.before !== before && change.patchId === patchId);
    if (baseline ? baseline.after === after : isRebased) since.set(path, { hunks: [] });
    else if (baseline) pairs.push({ path, before: baseline.after, after });
  }
  // If a snapshot has been deleted from the store, the reviewer has to read the whole change again.
  const patchesSince = await patchesOfKept(scratch, pairs);
  const isWhole = patchesSince.reduce((total, { bytes }) => total + bytes, 0) <= MOST_BYTES;
  for (const patch of isWhole ? patchesSince : []) since.set(patch.path, patch);
  return since;
}

/**
 * Returns the lines that were written since the first round of `loops`, the work's loops. A finding on one of these
 * lines was caused by a fix. Lines that came with a rebase are new too, but are left out because the change does not
 * add them.
 */
export async function fixLinesOf(
  { patches, scratch }: Snapshot,
  scope: Scope,
  loops: Loop[],
): Promise<RequiredHunks["fixLines"]> {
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
  const edited = await patchesOfKept(scratch, pairs);
  const written = new Map(edited.map((patch) => [patch.path, new Set(addedLineNumbers(patch))]));
  return patches
    .filter(({ path }) => wholeFiles.has(path) || written.has(path))
    .map((patch) => ({
      path: patch.path,
      lines: addedLineNumbers(patch).filter((line) => written.get(patch.path)?.has(line) ?? true),
    }));
}

export function keepRound(
  { folder, snapshot, reading }: { folder: string; snapshot: Snapshot; reading: RequiredHunks },
  pages: Page[],
): Promise<void> {
  return keepFolder(folder, async (draft) => {
    writePrivately(join(draft, READING_FILE), toStored(reading));
    for (const { name, text } of pages) writePrivately(join(draft, name), text);
    const blobs = snapshot.patches.flatMap(({ after }) => blobOf(after) ?? []);
    await packObjects(snapshot.scratch.repository, blobs, draft);
  });
}

export function keptReading(folder: string): RequiredHunks | undefined {
  return readOrSkip(join(folder, READING_FILE), RequiredHunksSchema);
}
