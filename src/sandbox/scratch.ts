// Manages the folders in which sandboxed commands write. Such a command may have replaced anything in a folder with a
// link, and on a Mac even the folder itself, so nothing here follows links.
import { lstatSync, lutimesSync, mkdirSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFolder, PRIVATE_FOLDER, stateFolder } from "../base/files.ts";
import { checksum } from "../base/text.ts";
import { UNUSED_CACHE_MS } from "../base/timings.ts";
import { ifInReach } from "./disk.ts";

const DISCARDED = ".discarded-";

/**
 * This `sh` script deletes the folders in "$@". It falls back on `chmod`, because a test may have left a folder that
 * cannot be entered. `chmod` follows a link given as an argument, though not links that it finds while recursing.
 */
export const DELETE_FOLDERS = `for folder; do
  rm -rf "$folder" || { [ ! -L "$folder" ] && chmod -R u+rwx "$folder" && rm -rf "$folder"; }
done`;

/** Creates the folder if necessary, and returns its real path, which is safe to let a sandbox write in. */
export function ensureFolder(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(path, { force: true });
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
  return join(realpathSync(dirname(path)), basename(path));
}

/** Returns the folder in which a checkout's proofs keep the caches that persist between runs. */
export function cacheFolder(root: string): string {
  return join(stateFolder(), "caches", checksum(root));
}

/** Creates a checkout's cache folder, marks it as used, and discards the cache folders that have gone out of use. */
export function useCache(root: string): string {
  const folder = ensureFolder(cacheFolder(root));
  lutimesSync(folder, new Date(), new Date());
  sweep(dirname(folder), "", UNUSED_CACHE_MS);
  return folder;
}

/** Moves the folder out of every sandbox's reach at once, and deletes it after this call has ended. */
export function discard(folder: string): void {
  const parent = dirname(folder);
  ifInReach(() => renameSync(folder, join(parent, `${DISCARDED}${crypto.randomUUID()}`)));
  const discarded = listFolder(parent).filter((name) => name.startsWith(DISCARDED));
  void deleteInBackground(discarded.map((name) => join(parent, name)));
}

/** Discards the folders in `parent` whose names begin with `prefix` and that have not changed for `ageMs`. */
export function sweep(parent: string, prefix: string, ageMs: number): void {
  for (const name of listFolder(parent)) {
    const isLeftOver = name.startsWith(prefix) || name.startsWith(DISCARDED);
    if (isLeftOver && isOlderThan(join(parent, name), ageMs)) discard(join(parent, name));
  }
}

export function isOlderThan(path: string, ageMs: number): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > ageMs;
}

/** Deletes the folders in a detached process, which does not keep this process alive unless the result is awaited. */
export async function deleteInBackground(folders: string[]): Promise<void> {
  if (folders.length === 0) return;
  const deleter = Bun.spawn(["/bin/sh", "-c", DELETE_FOLDERS, "sh", ...folders], {
    cwd: "/",
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
  });
  deleter.unref();
  await deleter.exited;
}
