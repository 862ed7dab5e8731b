// What a branch's loops keep beside their events: each round's patch files and blobs, and the objects of a start
// commit that no other branch holds. Git knows nothing of them, so `git gc` cannot take them away.
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { draftBeside, listFolder, removeFolder } from "../../base/files.ts";
import { recentLoops } from "../core/fold.ts";
import type { Ledger } from "../core/records.ts";
import { isOpen } from "../core/standing.ts";
import type { Journal } from "./journal.ts";

const SHELF = "snapshots";

/** `name` is a round's id, or a commit's. */
export function shelfFolder(journal: Journal, name: string): string {
  return join(journal.folder, SHELF, name);
}

/** The folders for `withObjects`. */
export function objectFolders(journal: Journal): string[] {
  return namesOn(journal).map((name) => shelfFolder(journal, name));
}

/** Has `fill` write a folder, which then appears whole or not at all. One that exists is left as it is. */
export async function shelve(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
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

/** Drops what no loop needs. A folder is written only after the event that names it, so the listing comes first. */
export function tidyShelf(journal: Journal): void {
  const names = namesOn(journal);
  const needed = neededBy(journal.read());
  for (const name of names) if (!needed.has(name)) removeFolder(shelfFolder(journal, name));
}

/** Drops the snapshots of branches and worktrees that are gone. Their events stay. */
export function clearShelvesExcept(store: string, keys: Set<string>): void {
  for (const key of listFolder(join(store, "branches"))) {
    if (!keys.has(key)) removeFolder(join(store, "branches", key, SHELF));
  }
}

export function neededBy(ledger: Ledger): Set<string> {
  const names = recentLoops(ledger).flatMap((loop) => [
    ...loop.seen.changes.map(({ round }) => round),
    ...loop.pending.map(({ id }) => id),
    isOpen(ledger, loop) ? loop.judgement?.round : undefined,
    loop.scope.start,
    loop.scope.commit?.id,
    loop.scope.commit?.since.head,
  ]);
  return new Set([...names, ledger.firstSeen?.commit].filter((name) => typeof name === "string"));
}

function namesOn(journal: Journal): string[] {
  return listFolder(join(journal.folder, SHELF)).filter((name) => !name.endsWith(".tmp"));
}
