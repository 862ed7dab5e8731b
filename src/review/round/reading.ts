// What a round's reviewer has to read, given what was seen in earlier rounds.
import * as v from "valibot";
import type { Received } from "../../reviewer/index.ts";
import { type FilePatch, type Hunk, HunkSchema, type Pair, patchesOfKept } from "../change/hunks.ts";
import { MOST_BYTES } from "../change/limit.ts";
import type { Snapshot } from "../change/snapshot.ts";
import { recentLoops } from "../core/fold.ts";
import type { Ledger, Round, Seen } from "../core/records.ts";
import { seenHunks } from "../exchange/seen-hunks.ts";

export const ReadingSchema = v.object({
  files: v.array(
    v.object({
      path: v.string(),
      /** Its whole change, and the ids of those hunks that have been seen before. */
      whole: v.array(HunkSchema),
      carried: v.array(v.string()),
      /** What has changed since a version of it that was seen in full. Seeing this is as good as seeing the whole. */
      since: v.optional(v.array(HunkSchema)),
    }),
  ),
});
export type Reading = v.InferOutput<typeof ReadingSchema>;
type FileReading = Reading["files"][number];

export async function readingOf(snapshot: Snapshot, ledger: Ledger): Promise<Reading> {
  const seenIds = new Set(seenSoFar(ledger).hunks);
  const since = await changesSince(snapshot, ledger);
  const files = snapshot.patches.map(({ path, hunks: whole }) => {
    const carried = whole.map(({ id }) => id).filter((id) => seenIds.has(id));
    return { path, whole, carried, since: since.get(path)?.hunks };
  });
  return { files };
}

/** For each file that was seen in full in an earlier version, the patch from that version to the present one. */
export async function changesSince(
  { patches, scratch }: Snapshot,
  ledger: Ledger,
): Promise<Map<string, Pick<FilePatch, "hunks">>> {
  const byPath = Map.groupBy(seenSoFar(ledger).changes, ({ path }) => path);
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

/** Newest first. */
function seenSoFar(ledger: Ledger): Seen {
  const loops = recentLoops(ledger);
  return { changes: loops.flatMap(({ seen }) => seen.changes), hunks: loops.flatMap(({ seen }) => seen.hunks) };
}

export function hunksReceived({ files }: Reading, received: Received[]): string[] {
  const whole = seenHunks(
    files.flatMap((file) => file.whole),
    received,
  );
  return [
    ...whole,
    ...seenHunks(
      files.flatMap((file) => file.since ?? []),
      received,
    ),
  ];
}

/** The hunks that are still to be seen: of the change since, where there is one. */
export function unseenHunks({ files }: Reading, seenInRound: string[]): Hunk[] {
  const seen = new Set(seenInRound);
  return files.flatMap((file) => unseenIn(file, seen));
}

/** What the loop has seen once this round has given its verdict. */
export function seenAfter(reading: Reading, round: Round, ledger: Ledger): Seen {
  const seen = new Set(round.seenHunks);
  const earlier = Map.groupBy(seenSoFar(ledger).changes, ({ path }) => path);
  const files = new Map(reading.files.map((file) => [file.path, file]));
  const after: Seen = { changes: [], hunks: [] };
  for (const change of round.subject.changes) {
    const file = files.get(change.path);
    if (!file) continue;
    const isWhole = unseenIn(file, seen).length === 0;
    const baseline = isWhole
      ? { ...change, round: round.id }
      : earlier.get(change.path)?.find(({ before }) => before === change.before);
    if (baseline) after.changes.push(baseline);
    const ids = file.whole.map(({ id }) => id);
    after.hunks.push(...ids.filter((id) => isWhole || seen.has(id) || file.carried.includes(id)));
  }
  return after;
}

function unseenIn({ whole, carried, since }: FileReading, seen: Set<string>): Hunk[] {
  const ofWhole = whole.filter(({ id }) => !seen.has(id) && !carried.includes(id));
  return ofWhole.length > 0 && since ? since.filter(({ id }) => !seen.has(id)) : ofWhole;
}
