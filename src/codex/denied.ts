// The list of denied paths that a Codex was started with. It is too long for a tmux command or a tag, so it is kept in
// a file that is named by its content, and they name the file.
import { lstatSync, realpathSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, PRIVATE_FILE, readOwnJson, stateFolder, writeAtomically } from "../base/files.ts";
import { isDenied } from "../base/secret-list.ts";
import { checksum } from "../base/text.ts";
import { DENIED_LIST_MS } from "../base/timings.ts";

export function deniedFolder(): string {
  return join(stateFolder(), "denied");
}

/** Returns the file. An empty list needs none. */
export function saveDenied(paths: string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const folder = deniedFolder();
  for (const file of listFolder(folder).map((name) => join(folder, name))) {
    const age = Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > DENIED_LIST_MS) rmSync(file, { force: true });
  }
  const content = JSON.stringify(paths);
  const file = join(folder, `${checksum(content)}.json`);
  writeAtomically(file, content, PRIVATE_FILE);
  return file;
}

/** Undefined if the file is gone or damaged. */
export function readDenied(file: string | undefined): string[] | undefined {
  if (file === undefined) return [];
  const list = v.safeParse(v.array(v.string()), readOwnJson(file));
  return list.success ? list.output : undefined;
}

/** Whether a Codex that was given the list in `file` must be started again. A file that is denied in vain does no harm. */
export function isOutdated(file: string | undefined, wanted: string[]): boolean {
  const given = readDenied(file);
  if (!given) return true;
  const [givenSet, wantedSet] = [new Set(given), new Set(wanted)];
  const hasGained = wanted.some((path) => !isDenied(givenSet, path));
  return hasGained || given.some((path) => !isDenied(wantedSet, path) && isInTheWay(path));
}

/** A denied link fails every command, and a folder that is no longer wanted may hold source code by now. */
function isInTheWay(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink() || statSync(path).isDirectory() || realpathSync(path) !== path;
  } catch {
    return false;
  }
}
