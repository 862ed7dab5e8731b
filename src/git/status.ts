import { gitRecords, type Repository } from "./run.ts";
import { type Version, versionOf } from "./versions.ts";

export interface Status {
  /** Null before the first commit. */
  head: string | null;
  /** Undefined if HEAD is detached. */
  branch?: string;
  /** Staged, unstaged and untracked alike. */
  dirty: Map<string, DirtyFile>;
}

export interface DirtyFile {
  /** Its version in HEAD. */
  committed: Version | null;
  /** `staged` means that git already has the present content. Any other file must be read from the disk. */
  present: { is: "staged"; version: Version | null } | { is: "edited"; mode: string } | { is: "untracked" };
  /** Whether the staged content differs from both HEAD and the file on disk. */
  partlyStaged?: boolean;
  /** It is a submodule with uncommitted changes inside. */
  changedInside?: boolean;
}

const FLAGS = [
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignore-submodules=none",
];
const CHANGED = /^1 (..) (....) (\d+) (\d+) (\d+) (\w+) (\w+) (.*)$/s;
const UNMERGED = /^u .. .... \d+ (\d+) \d+ (\d+) \w+ (\w+) \w+ (.*)$/s;
const UNTRACKED: DirtyFile = { committed: null, present: { is: "untracked" } };

export async function readStatus(root: Repository, pathspecs: string[] = []): Promise<Status> {
  const status: Status = { head: null, dirty: new Map() };
  for (const record of await gitRecords(root, ["status", ...FLAGS, "--", ...pathspecs])) {
    if (record.startsWith("?")) addUntracked(status, record.slice(2));
    else if (record.startsWith("1")) addChanged(status, record);
    else if (record.startsWith("u")) addUnmerged(status, record);
    else {
      status.head ??= /^# branch\.oid (\w+)/.exec(record)?.[1] ?? null;
      status.branch ??= /^# branch\.head (?!\(detached\))(.+)/.exec(record)?.[1];
    }
  }
  return status;
}

/** After `git rm --cached` a file is listed twice: as deleted, and then as untracked. */
function addUntracked({ dirty }: Status, path: string): void {
  const committed = dirty.get(path)?.committed;
  dirty.set(path, committed ? { ...UNTRACKED, committed } : UNTRACKED);
}

function addChanged({ dirty }: Status, record: string): void {
  const [, state = "", submodule = "", headMode = "", indexMode = "", mode = "", headId = "", indexId = "", path = ""] =
    CHANGED.exec(record) ?? [];
  const isStaged = state.endsWith(".") || submodule.startsWith("S.");
  const staged = state.endsWith("D") ? null : versionOf(indexMode, indexId);
  dirty.set(path, {
    committed: versionOf(headMode, headId),
    present: isStaged || state.endsWith("D") ? { is: "staged", version: staged } : { is: "edited", mode },
    partlyStaged: !state.includes("."),
    changedInside: /[MU]/.test(submodule),
  });
}

function addUnmerged({ dirty }: Status, record: string): void {
  const [, ourMode = "", mode = "", ourId = "", path = ""] = UNMERGED.exec(record) ?? [];
  dirty.set(path, { committed: versionOf(ourMode, ourId), present: { is: "edited", mode } });
}
