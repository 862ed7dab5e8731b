// Makes a list of secrets short enough for a sandbox.
import { dirname } from "node:path";
import { Failure } from "./failure.ts";

/** Each path slows every command of the reviewer's, so a list that is longer than this names folders where it can. */
export const FEW_SECRETS = 50;
const MANY_IN_A_FOLDER = 20;
/** The time that a sandbox takes to start grows with the square of this number. */
const MOST_PATHS = 500;
/** The list must fit into one argument, which Linux limits to 128 KB. */
const MOST_BYTES = 100_000;

/**
 * Returns real paths of files and of whole folders, none within another. `mayDeny` says whether a folder may be denied
 * as a whole. Throws `too-many-secrets` if the list stays too long.
 */
export function shortenList(files: string[], mayDeny: (folder: string) => boolean): string[] {
  const isTooLong = (list: string[]): boolean =>
    list.length > MOST_PATHS || Buffer.byteLength(list.join()) > MOST_BYTES;
  let paths = files;
  if (paths.length > FEW_SECRETS) paths = denyFolders(paths, MANY_IN_A_FOLDER, mayDeny);
  if (isTooLong(paths)) paths = denyFolders(paths, 2, mayDeny);
  if (!isTooLong(paths)) return paths.toSorted();

  const fullest = [...Map.groupBy(paths, dirname)].sort(([, a], [, b]) => b.length - a.length);
  const folders = fullest.slice(0, 3).map(([folder]) => folder);
  throw new Failure({ cause: "too-many-secrets", count: paths.length, folders });
}

/** The folders that a path lies in, the nearest first. */
export function foldersAround(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...foldersAround(parent)];
}

/** Whether the list has the path, or a folder around it. */
export function isDenied(list: Set<string>, path: string): boolean {
  return list.has(path) || foldersAround(path).some((folder) => list.has(folder));
}

/** The deepest folders go first, so that no more is hidden than need be. */
function denyFolders(paths: string[], least: number, mayDeny: (folder: string) => boolean): string[] {
  const list = new Set(paths);
  const beneath = new Map<string, Set<string>>();
  const add = (path: string): void => {
    list.add(path);
    for (const folder of foldersAround(path)) beneath.getOrInsertComputed(folder, () => new Set()).add(path);
  };
  paths.forEach(add);
  for (const [folder, all] of [...beneath].sort(([a], [b]) => b.length - a.length)) {
    const listed = [...all].filter((path) => list.has(path));
    if (listed.length < least || !mayDeny(folder)) continue;
    for (const path of listed) list.delete(path);
    add(folder);
  }
  return [...list];
}
