import { askGit, git, gitLines, gitRecords, type Repository } from "./run.ts";
import { type Version, versionOf } from "./versions.ts";

export interface Difference {
  before: Version | null;
  after: Version | null;
}

export interface Commit {
  id: string;
  parent: string | null;
  /** The author and the time of writing, which an amend and a rebase keep. */
  authorship: string;
  subject: string;
}

const RAW_FLAGS = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];

export function resolveCommit(repository: Repository, ref: string): Promise<string | undefined> {
  return askGit(repository, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
}

/** The branch that a name stands for, as `refs/heads/…` or `refs/remotes/…`. Undefined for a tag, an id or `HEAD~2`. */
export async function resolveBranch(repository: Repository, ref: string): Promise<string | undefined> {
  const name = await askGit(repository, ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", ref]);
  return name && /^refs\/(heads|remotes)\//.test(name) ? name : undefined;
}

/** Where two histories part. */
export function forkPoint(repository: Repository, one: string, other: string): Promise<string | undefined> {
  return one === other ? Promise.resolve(one) : askGit(repository, ["merge-base", one, other]);
}

/**
 * The commits at which `tip`'s history leaves what the remotes have, nearest first: itself if they have it, and none if
 * they share no history with it. `pushed` are further commits of theirs, which this repository may lack.
 */
export async function whereItLeavesRemotes(
  repository: Repository,
  tip: string,
  pushed: string[] = [],
): Promise<string[]> {
  const stdin = pushed.map((commit) => `^${commit}\n`).join("");
  const flags = ["--boundary", "--topo-order", "--ignore-missing", "--stdin"];
  const lines = await git(repository, ["rev-list", ...flags, tip, "--not", "--remotes", "--"], { stdin });
  return lines === "" ? [tip] : (lines.match(/(?<=^-)\w+/gm) ?? []);
}

export async function isAncestor(repository: Repository, older: string, newer: string): Promise<boolean> {
  return (await forkPoint(repository, older, newer)) === older;
}

/** `revisions` are as `git rev-list` takes them. */
export async function countCommits(repository: Repository, ...revisions: string[]): Promise<number> {
  return Number((await askGit(repository, ["rev-list", "--count", ...revisions, "--"])) ?? 0);
}

export async function listCommits(repository: Repository, ...revisions: string[]): Promise<Commit[]> {
  const format = "--format=%H%x00%P%x00%ae %at%x00%s";
  const lines = await gitLines(repository, ["rev-list", format, ...revisions, "--"]);
  return lines
    .filter((line) => line.includes("\0"))
    .map((line) => {
      const [id = "", parents = "", authorship = "", subject = ""] = line.split("\0");
      return { id, parent: parents.split(" ")[0] || null, authorship, subject };
    });
}

/** The first parent as the commit itself names it, which a shallow clone may lack. */
export async function parentOf(repository: Repository, commit: string): Promise<string | null> {
  return /^tree \w+\nparent (\w+)/.exec(await git(repository, ["cat-file", "commit", commit]))?.[1] ?? null;
}

/** The files that differ between two commits. Null stands for the time before the first. */
export async function differencesBetween(
  repository: Repository,
  from: string | null,
  to: string | null,
  pathspecs: string[] = [],
): Promise<Map<string, Difference>> {
  if (from === to) return new Map();
  const trees = [from ?? (await emptyTree(repository)), to ?? (await emptyTree(repository))];
  const records = await gitRecords(repository, ["diff-tree", ...RAW_FLAGS, ...trees, "--", ...pathspecs]);
  return new Map(readRaw(records).map(({ path, ...difference }) => [path, difference]));
}

function readRaw(records: string[]): (Difference & { path: string })[] {
  const changes: (Difference & { path: string })[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = records[index]?.slice(1).split(" ") ?? [];
    changes.push({
      path: records[index + 1] ?? "",
      before: versionOf(oldMode, oldId),
      after: versionOf(newMode, newId),
    });
  }
  return changes;
}

/** Its id depends on the repository's hash function. */
async function emptyTree(repository: Repository): Promise<string> {
  return (await git(repository, ["hash-object", "-t", "tree", "/dev/null"])).trim();
}
