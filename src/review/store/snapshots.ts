// Manages the data that loops keep beside their events: each round's patch files and blobs, and the objects of a start
// commit that no other branch holds. Git does not know about these copies, so `git gc` cannot remove them.
import { existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { draftBeside, listFolder, removeFolder } from "../../base/files.ts";
import { UNUSED_SNAPSHOT_MS } from "../../base/timings.ts";
import { recentLoops } from "../core/reading.ts";
import type { Ledger, Loop } from "../core/records.ts";
import { isOpen } from "../core/standing.ts";
import type { Store } from "./ledger.ts";

/** Lists the snapshot folders to pass to `withObjects`, so that git can read the objects in them. */
export function objectFolders(store: Store): string[] {
  const names = neededBy(store.ledger, store.ledger.loops);
  return [...names].map((name) => store.snapshotFolder(name)).filter((folder) => existsSync(folder));
}

/** Creates a folder atomically: `fill` writes a draft, which is then renamed. An existing folder is left as it is. */
export async function keepFolder(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;
  const draft = draftBeside(folder);
  try {
    await fill(draft);
    renameSync(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    removeFolder(draft);
  }
}

/**
 * Removes the folders of the work's rounds that no loop needs any more. This is safe because no other caller can be
 * about to write those folders.
 */
export function tidySnapshots(store: Store, work: Loop[]): void {
  const { ledger } = store;
  const others = ledger.loops.filter((loop) => !work.includes(loop));
  const needed = neededBy(ledger, [...others, ...recentLoops(ledger, work)]);
  const firsts = new Set(work.map(firstRoundOfWork));
  const rounds = work.flatMap(({ contents }) => contents.map(({ round }) => round)).filter((id) => !firsts.has(id));
  for (const round of rounds) if (!needed.has(round)) removeFolder(store.snapshotFolder(round));
}

/**
 * Removes the folders of the loops that have just ended, and old folders that no open loop needs. If a loop later needs
 * a removed folder after all, its change is read again.
 */
export function sweepSnapshots(store: Store, ended: Loop[], now: number): void {
  for (const { round } of ended.flatMap(({ contents }) => contents)) removeFolder(store.snapshotFolder(round));
  const needed = neededBy(store.ledger, store.ledger.loops);
  for (const name of listFolder(join(store.folder, "snapshots")).filter((each) => !needed.has(each))) {
    const folder = join(store.folder, "snapshots", name);
    const written = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - written > UNUSED_SNAPSHOT_MS) removeFolder(folder);
  }
}

/**
 * Returns the work's first round, if this loop began the work. Each later round is compared with that round, to tell
 * the lines of the fixes from those of the original change.
 */
function firstRoundOfWork({ follows, contents }: Loop): string | undefined {
  return follows.length === 0 ? contents[0]?.round : undefined;
}

function neededBy(ledger: Ledger, loops: readonly Loop[]): Set<string> {
  const names = loops
    .filter(({ ended }) => ended !== "over")
    .flatMap((loop) => [
      ...loop.seen.changes.map(({ round }) => round),
      ...loop.pending.map(({ id }) => id),
      isOpen(ledger, loop) ? loop.record?.round : undefined,
      firstRoundOfWork(loop),
      loop.scope.start,
      loop.scope.commit?.id,
      loop.scope.commit?.since.head,
    ]);
  const firstSights = Object.values(ledger.notes).map(({ firstSeen }) => firstSeen?.commit);
  return new Set([...names, ...firstSights].filter((name) => typeof name === "string"));
}
