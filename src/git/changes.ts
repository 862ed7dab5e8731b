import { lstatSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { digest } from "../base/text.ts";
import { emptyTree, pathsBetween } from "./history.ts";
import { gitRecords } from "./run.ts";

/** Larger files are told apart by size and time, and not read. */
const LARGEST_READ = 1 << 20;

/** How many fields precede the path in each kind of `git status --porcelain=v2` record. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

export interface Status {
  /** Undefined before the first commit. */
  head?: string;
  /** Staged, unstaged and untracked alike. */
  dirty: string[];
  untracked: string[];
  /** Whether some file is staged in one state, and present in another. */
  partlyStaged: boolean;
  /** The dirty paths that are submodules. */
  submodules: string[];
}

export async function readStatus(root: string): Promise<Status> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const status: Status = { dirty: [], untracked: [], partlyStaged: false, submodules: [] };
  for (const record of await gitRecords(root, ["status", ...flags])) {
    status.head ??= /^# branch\.oid (\w+)/.exec(record)?.[1];
    const fields = FIELDS_BEFORE_PATH[record.charAt(0)];
    if (fields === undefined) continue;
    const path = record.split(" ").slice(fields).join(" ");
    status.dirty.push(path);
    if (record.startsWith("?")) status.untracked.push(path);
    if (/^1 .. S/.test(record)) status.submodules.push(path);
    status.partlyStaged ||= /^1 [^.]{2}/.test(record);
  }
  return status;
}

/** The paths whose present content may differ from a commit's: those committed since, and the dirty ones. */
export async function pathsSince(root: string, commit: string | undefined, now: Status): Promise<string[]> {
  if (!now.head || now.head === commit) return now.dirty;
  const committed = await pathsBetween(root, commit ?? (await emptyTree(root)), now.head);
  return [...new Set([...committed, ...now.dirty])];
}

/** Lines added and removed in tracked files since a commit, white space aside. A binary file counts as one line. */
export async function linesSince(root: string, commit: string, paths: string[]): Promise<Map<string, number>> {
  // Naming the files spares git a second pass over the whole tree, but a command line holds only so many.
  const only = paths.length <= 500 ? paths.map((path) => `:(literal)${path}`) : [];
  const flags = ["--numstat", "-z", "--ignore-all-space", "--ignore-blank-lines"];
  const records = paths.length === 0 ? [] : await gitRecords(root, ["diff-index", ...flags, commit, "--", ...only]);
  return new Map(
    records.map((record) => {
      const [added, removed, ...path] = record.split("\t");
      return [path.join("\t"), added === "-" ? 1 : Number(added) + Number(removed)];
    }),
  );
}

/** A small file's text, nothing for a missing one, and one line that stands for anything else. */
export function readWorkingFile(root: string, path: string): string {
  try {
    const stats = lstatSync(resolve(root, path));
    if (!stats.isFile() || stats.size > LARGEST_READ) return `${stats.size} ${stats.mtimeMs}`;
    const bytes = readFileSync(resolve(root, path));
    return bytes.includes(0) ? digest(bytes) : bytes.toString();
  } catch {
    return "";
  }
}
