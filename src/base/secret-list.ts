// Makes a list of secrets short enough for a sandbox.
import { dirname } from "node:path";
import type { Context } from "./context.ts";
import { listSome } from "./text.ts";

export interface Secrets {
  /** The real paths of files, and of whole folders, in order. None lies within another. */
  denied: string[];
  /** The secrets that the list has no room for. */
  exposed: string[];
}

/** Each path slows every command of the reviewer's, so a list that is longer than this names folders where it can. */
export const FEW_SECRETS = 50;
const MANY_IN_A_FOLDER = 20;
/** The time that a sandbox takes to start grows with the square of this. The list must also fit one argument of 128 KB. */
const MOST_PATHS = 250;

/** `mayDeny` says whether a folder may be denied as a whole. */
export function shortenList(files: string[], mayDeny: (folder: string) => boolean): Secrets {
  let paths = files;
  if (paths.length > FEW_SECRETS) paths = denyFolders(paths, MANY_IN_A_FOLDER, mayDeny);
  if (paths.length > MOST_PATHS) paths = denyFolders(paths, 2, mayDeny);

  // A lone `.env` matters more than one key among thousands.
  const groups = [...Map.groupBy(paths.toSorted(), dirname).values()].sort((a, b) => a.length - b.length);
  const ranked = groups.flat();
  return { denied: ranked.slice(0, MOST_PATHS).sort(), exposed: ranked.slice(MOST_PATHS) };
}

export function warnOfExposed({ report }: Context, { exposed }: Secrets): void {
  if (exposed.length === 0) return;
  report.warn(
    `There are too many secrets to hide one by one, so the reviewer can read ${listSome(exposed, 3)}. A folder with no source code in it can be hidden whole.`,
  );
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
