import { askGit, git, gitRecords, runGit } from "./run.ts";

const USUAL_BASES = ["main", "master", "develop", "trunk"];

export function resolveCommit(root: string, ref: string): Promise<string | undefined> {
  return askGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
}

/** Origin's HEAD, else the first of the usual names, local ones before origin's. */
export async function defaultBase(root: string): Promise<string | undefined> {
  const originHead = await askGit(root, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  for (const ref of [originHead, ...USUAL_BASES, ...USUAL_BASES.map((name) => `origin/${name}`)]) {
    if (ref && (await resolveCommit(root, ref))) return ref;
  }
  return undefined;
}

/** Where HEAD's history parts from the commit's. */
export function forkPoint(root: string, commit: string): Promise<string | undefined> {
  return askGit(root, ["merge-base", commit, "HEAD"]);
}

/** What to compare with where there is no commit yet. Its id depends on the repository's hash function. */
export async function emptyTree(root: string): Promise<string> {
  return (await git(root, ["hash-object", "-t", "tree", "/dev/null"])).trim();
}

export function pathsBetween(root: string, from: string, to: string): Promise<string[]> {
  return gitRecords(root, ["diff-tree", "-r", "-z", "--name-only", from, to]);
}

export async function fileAt(root: string, commit: string, path: string): Promise<string | undefined> {
  const { ok, stdout } = await runGit(root, ["cat-file", "blob", `${commit}:${path}`]);
  return ok ? stdout : undefined;
}
