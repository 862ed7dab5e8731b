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
export const FEW_SECRETS = 100;
const MANY_IN_A_FOLDER = 20;
/**
 * The whole list is one argument, of which Linux allows 128 KB, and each file takes one of 1,024 descriptors. So a path
 * weighs its bytes and what Codex writes around it.
 */
const MOST_WEIGHT = 80_000;
const WEIGHT_OF_AN_ENTRY = 100;

/** `mayDeny` says whether a folder may be denied as a whole. */
export function shortenList(files: string[], mayDeny: (folder: string) => boolean): Secrets {
  let paths = files;
  if (paths.length > FEW_SECRETS) paths = denyFolders(paths, MANY_IN_A_FOLDER, mayDeny);
  if (weightOf(paths) > MOST_WEIGHT) paths = denyFolders(paths, 2, mayDeny);

  // A lone `.env` matters more than one key among thousands.
  const groups = [...Map.groupBy(paths.toSorted(), dirname).values()].sort((a, b) => a.length - b.length);
  const secrets: Secrets = { denied: [], exposed: [] };
  let weight = 0;
  for (const path of groups.flat()) {
    weight += weightOf([path]);
    secrets[weight > MOST_WEIGHT ? "exposed" : "denied"].push(path);
  }
  secrets.denied.sort();
  return secrets;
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

function weightOf(paths: string[]): number {
  return paths.reduce((total, path) => total + Buffer.byteLength(path) + WEIGHT_OF_AN_ENTRY, 0);
}
