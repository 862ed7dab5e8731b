import { git, gitLines, type Repository } from "./run.ts";

export interface Branch {
  /** In full, as in `refs/remotes/origin/main`. */
  ref: string;
  commit: string;
  /** What it tracks, and that branch's name on its own remote. */
  upstream?: { ref: string; name: string };
  /** What it stands for, if it is a remote's HEAD. */
  target?: string;
}

export const LOCAL = "refs/heads/";
export const REMOTE = "refs/remotes/";
export const TAGS = "refs/tags/";
export const NOTES = "refs/notes/";

const CREATION = /^\w+ branch: Created from (.+)/;

/** Local and remote branches, by their full names. */
export async function listBranches(repository: Repository): Promise<Map<string, Branch>> {
  const format = "--format=%(refname) %(objectname) %(upstream) %(upstream:remoteref) %(symref)";
  const lines = (await git(repository, ["for-each-ref", format, LOCAL, REMOTE])).split("\n").filter(Boolean);
  return new Map(
    lines.map((line) => {
      const [ref = "", commit = "", tracked, remoteRef = "", target] = line.split(" ");
      const upstream = tracked ? { ref: tracked, name: shortName(remoteRef) } : undefined;
      return [ref, { ref, commit, upstream, target: target || undefined }];
    }),
  );
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}

/** The names that a branch had before it was renamed, latest first. */
export async function formerNames(repository: Repository, branch: string): Promise<string[]> {
  const entries = await reflogOf(repository, LOCAL + branch);
  return entries.flatMap((entry) => /^\w+ Branch: renamed refs\/heads\/(\S+) to /.exec(entry)?.[1] ?? []);
}

/** The commits that were made on a branch, as opposed to those that it took in from elsewhere. */
export async function commitsMadeOn(repository: Repository, branch: string): Promise<string[]> {
  return (await reflogOf(repository, LOCAL + branch)).flatMap(commitMadeIn);
}

/** Whether a branch is known never to have had a commit of its own. */
export async function isUnused(repository: Repository, branch: string): Promise<boolean> {
  const entries = await reflogOf(repository, LOCAL + branch);
  return CREATION.test(entries.at(-1) ?? "") && entries.flatMap(commitMadeIn).length === 0;
}

/** What a branch was made from, as it was spelt. */
export async function madeFrom(repository: Repository, branch: string): Promise<string | undefined> {
  return CREATION.exec((await reflogOf(repository, LOCAL + branch)).at(-1) ?? "")?.[1];
}

function commitMadeIn(reflogEntry: string): string[] {
  const [, commit = "", action = ""] = /^(\w+) (.*)/.exec(reflogEntry) ?? [];
  const isNew = /^(commit|cherry-pick|revert|am)\b/.test(action);
  const isReplayed = /finish.* onto \w+$/.test(action) && !action.endsWith(commit);
  return isNew || isReplayed ? [commit] : [];
}

/** The commits that a ref is known to have been at. */
export async function formerTips(repository: Repository, ref: string): Promise<string[]> {
  return (await reflogOf(repository, ref)).map((entry) => entry.replace(/ .*/, ""));
}

/** The branches, tags and notes whose value is this very object. */
export async function refsAt(repository: Repository, id: string): Promise<string[]> {
  const flags = ["--format=%(objectname) %(refname)", `--points-at=${id}`];
  const lines = await gitLines(repository, ["for-each-ref", ...flags, LOCAL, TAGS, NOTES]);
  return lines.filter((line) => line.startsWith(id)).map((line) => line.slice(id.length + 1));
}

function reflogOf(repository: Repository, ref: string): Promise<string[]> {
  const flags = ["--walk-reflogs", "--no-show-signature", "--max-count=1000", "--format=%H %gs"];
  return gitLines(repository, ["log", ...flags, ref, "--"]);
}
