// What a round's reviewer has to read, and the patch files that hold it. They are kept in the store, with what it takes
// to collect the answer later.
import { join } from "node:path";
import { writePrivately } from "../../base/files.ts";
import { showControls } from "../../base/text.ts";
import { quoteName } from "../../git/names.ts";
import { packObjects } from "../../git/objects.ts";
import { blobOf } from "../../git/versions.ts";
import { type FilePatch, type Pair, patchesOfKept } from "../change/hunks.ts";
import { MOST_BYTES } from "../change/limit.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { readOrSkip, toStored } from "../compat/stored.ts";
import { type Hunk, type Reading, ReadingSchema, unseenHunks } from "../core/reading.ts";
import type { Seen } from "../core/records.ts";
import { keepFolder } from "../store/snapshots.ts";

/** Codex cuts the middle out of any output over about 10 KB, or more for a model that it knows. */
const PAGE_BYTES = 8000;
const READING_FILE = "reading.json";

const TEST_PATH =
  /(^|\/)(_*(tests?|specs?|e2e|fixtures?|testdata|snapshots|mocks)_*\/|test_[^/]*$)|[._](test|spec)\.\w+$|\.snap$/i;

/** The texts of the pages: of the whole change, and of what is to be read and had no room in the brief. */
export type Pages = Record<"whole" | "rest", string[]>;

/** Source comes before tests and fixtures. */
export async function readingOf(snapshot: Snapshot, seen: Seen): Promise<Reading> {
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

/** For each file that was seen in full in an earlier version, the patch from that version to the present one. */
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
  // Whoever deletes a snapshot from the store has the whole change read again.
  const patchesSince = await patchesOfKept(scratch, pairs, "before");
  const isWhole = patchesSince.reduce((total, { bytes }) => total + bytes, 0) <= MOST_BYTES;
  for (const patch of isWhole ? patchesSince : []) since.set(patch.path, patch);
  return since;
}

/** What has changed since it was seen. Undefined if nothing has been. */
export function hunksSince({ files }: Reading): Hunk[] | undefined {
  if (!files.some(({ carried, since }) => carried.length > 0 || since)) return undefined;
  return files.flatMap(
    (file) => file.since?.filter(({ id }) => !file.carried.includes(id)) ?? unseenHunks({ files: [file] }, []),
  );
}

export function toPages(hunks: Hunk[]): string[] {
  return inBatches(hunks, PAGE_BYTES).map(toPatch);
}

export function pageFiles(folder: string, kind: keyof Pages, pages: string[]): string[] {
  return pages.map((_, index) => join(folder, `${kind}-${String(index + 1).padStart(3, "0")}.patch`));
}

export function keepRound(folder: string, snapshot: Snapshot, reading: Reading, pages: Pages): Promise<void> {
  return keepFolder(folder, async (draft) => {
    writePrivately(join(draft, READING_FILE), toStored(reading));
    for (const kind of ["whole", "rest"] as const) {
      const texts = pages[kind];
      for (const [index, file] of pageFiles(draft, kind, texts).entries()) writePrivately(file, texts[index] ?? "");
    }
    const blobs = snapshot.patches.flatMap(({ after }) => blobOf(after) ?? []);
    await packObjects(snapshot.scratch.repository, blobs, draft);
  });
}

export function keptReading(folder: string): Reading | undefined {
  return readOrSkip(join(folder, READING_FILE), ReadingSchema);
}

/** Splits hunks into runs whose patch has at most this many bytes. */
export function inBatches(hunks: Hunk[], bytes: number): Hunk[][] {
  const batches: Hunk[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const [index, hunk] of hunks.entries()) {
    size += Buffer.byteLength(printHunk(hunk, hunks[index - 1]));
    if (size > bytes) {
      batches.push([]);
      size = Buffer.byteLength(printHunk(hunk));
    }
    batches.at(-1)?.push(hunk);
  }
  return batches;
}

export function toPatch(hunks: Hunk[]): string {
  return hunks.map((hunk, index) => printHunk(hunk, hunks[index - 1])).join("");
}

function printHunk({ path, header, body }: Hunk, previous?: Hunk): string {
  const [before, after] = ["a", "b"].map((side) => quoteName(`${side}/${path.replace(/^\//, "")}`));
  const fileHeader = previous?.path === path ? "" : `--- ${before}\n+++ ${after}\n`;
  return showControls(`${fileHeader}${header}\n${body}\n`);
}
