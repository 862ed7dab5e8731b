// Tracks which hunks a round's reviewer has to read, and which of them it has not seen yet.
import * as v from "valibot";
import type { Ledger, Loop, ReviewedChange, Seen } from "./records.ts";
import { isOpen } from "./standing.ts";

/** The unit in which a change is shown to the reviewer, and counted as seen. */
const HunkSchema = v.object({
  /** Identifies the hunk by its file's old version, its position and its lines. */
  id: v.string(),
  path: v.string(),
  /** The hunk's header, such as `@@ -1,2 +1,3 @@`. */
  header: v.string(),
  body: v.string(),
});
export type Hunk = v.InferOutput<typeof HunkSchema>;

export const RequiredHunksSchema = v.object({
  files: v.array(
    v.object({
      path: v.string(),
      /** The file's whole change, and the ids of the hunks that have been seen before. */
      whole: v.array(HunkSchema),
      carried: v.array(v.string()),
      /**
       * The hunks that have changed since a version of the file that was seen in full. Seeing these counts as seeing
       * the whole change.
       */
      since: v.optional(v.array(HunkSchema)),
    }),
  ),
  /** The numbers of the change's lines that were written since the work's first round. */
  fixLines: v.optional(v.array(v.object({ path: v.string(), lines: v.array(v.number()) }))),
});
export type RequiredHunks = v.InferOutput<typeof RequiredHunksSchema>;
type FileReading = RequiredHunks["files"][number];

/** How many of the loops that are no longer open still count for what their reviewers saw. */
const RECENT_LOOPS = 2;

/**
 * Returns the open loops and the most recent other loops, newest first. Only what these loops have seen can spare a
 * reviewer some reading.
 */
export function recentLoops(ledger: Ledger, loops: readonly Loop[]): Loop[] {
  let others = 0;
  return loops.toReversed().filter((loop) => isOpen(ledger, loop) || others++ < RECENT_LOOPS);
}

/** Collects what the recent loops have seen, newest first. */
export function seenByLoops(ledger: Ledger, loops: readonly Loop[]): Seen {
  const seen = recentLoops(ledger, loops).map((loop) => loop.seen);
  return { changes: seen.flatMap(({ changes }) => changes), hunks: seen.flatMap(({ hunks }) => hunks) };
}

/** Lists the hunks that the reviewer has yet to see. For a file that has `since` hunks, the list uses those. */
export function unseenHunks({ files }: RequiredHunks, seenInRound: string[]): Hunk[] {
  const seen = new Set(seenInRound);
  return files.flatMap((file) => unseenIn(file, seen));
}

/** Lists the hunks that have changed since the reviewer last saw the files. Returns undefined if it has seen none. */
export function hunksSince({ files }: RequiredHunks): Hunk[] | undefined {
  if (!files.some(({ carried, since }) => carried.length > 0 || since)) return undefined;
  return files.flatMap(
    (file) => file.since?.filter(({ id }) => !file.carried.includes(id)) ?? unseenIn(file, new Set()),
  );
}

/** Computes what a loop has seen, from what was seen before and the hunks that one of its rounds has shown. */
export function seenAfter(
  earlier: Seen,
  round: { id: string; subject: ReviewedChange },
  reading: RequiredHunks,
  shown: string[],
): Seen {
  const seen = new Set(shown);
  const baselines = Map.groupBy(earlier.changes, ({ path }) => path);
  const files = new Map(reading.files.map((file) => [file.path, file]));
  const after: Seen = { changes: [], hunks: [] };
  for (const change of round.subject.changes) {
    const file = files.get(change.path);
    if (!file) continue;
    const isWhole = unseenIn(file, seen).length === 0;
    const baseline = isWhole
      ? { ...change, round: round.id }
      : baselines.get(change.path)?.find(({ before }) => before === change.before);
    if (baseline) after.changes.push(baseline);
    const ids = [...file.whole, ...(isWhole ? [] : (file.since ?? []))].map(({ id }) => id);
    after.hunks.push(...ids.filter((id) => isWhole || seen.has(id) || file.carried.includes(id)));
  }
  return after;
}

export function pathsOfHunks(hunks: Hunk[]): string[] {
  return [...new Set(hunks.map(({ path }) => path))];
}

function unseenIn({ whole, carried, since }: FileReading, seen: Set<string>): Hunk[] {
  const isUnseen = ({ id }: Hunk): boolean => !seen.has(id) && !carried.includes(id);
  const ofWhole = whole.filter(isUnseen);
  return ofWhole.length > 0 && since ? since.filter(isUnseen) : ofWhole;
}
