import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../base/failure.ts";
import { isWithin } from "../base/files.ts";
import { askGit, git, tryGit } from "./run.ts";

export interface Checkout {
  /** Git's top level, else the folder's real path. */
  root: string;
  /** Undefined outside git. */
  git?: GitFolders;
  /** The jj workspace that the folder is in, if that lies below `root`. Git would take its parent's files for it. */
  jjWorkspace?: string;
}

export interface GitFolders {
  /** This worktree's own git directory. */
  own: string;
  /** The one that all worktrees share. */
  common: string;
  hash: "sha1" | "sha256";
  shallow: boolean;
}

/** The first with `rev-parse --path-format`. */
export const OLDEST_GIT = "2.31";

/** What git leaves in its directory while each command is unfinished. `am` shares a folder with `rebase`. */
const UNFINISHED = {
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

export function findCheckout(dir = "."): Promise<Checkout> {
  return find(dir, "--show-toplevel");
}

/** For work on commits alone. Where there is no work tree, the git directory stands in as the root. */
export async function findRepository(dir = "."): Promise<Checkout> {
  const checkout = await findCheckout(dir);
  return checkout.git ? checkout : find(dir, "--git-dir");
}

async function find(dir: string, rootFlag: string): Promise<Checkout> {
  const questions = ["--show-object-format", "--is-shallow-repository", rootFlag, "--git-dir", "--git-common-dir"];
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Failure({ cause: "no-such-folder", folder: dir });
  }
  const { ok, stdout, stderr } = await tryGit(dir, ["rev-parse", "--path-format=absolute", ...questions]);
  if (stderr.includes("dubious ownership")) {
    throw new Failure({ cause: "git-failed", command: "rev-parse", folder: resolve(dir), quote: stderr });
  }
  const [, hash, shallow, root, own, common] = /^(\w+)\n(\w+)\n(.+)\n(\/.*)\n(\/.*)\n$/s.exec(stdout) ?? [];
  if (ok && (hash === "sha1" || hash === "sha256") && root && own && common) {
    const jjWorkspace = jjWorkspaceBelow(root, realpathSync(resolve(dir)));
    return { root, git: { own, common, hash, shallow: shallow === "true" }, jjWorkspace };
  }
  // A git that is too old fails in the same way as one that finds no repository.
  await checkGitVersion();
  // Where the current folder has been deleted, `resolve` throws, and Bun's `realpath` would give the executable's.
  return { root: realpathSync(resolve(dir)) };
}

function jjWorkspaceBelow(root: string, folder: string): string | undefined {
  if (folder === root || !isWithin(root, folder)) return undefined;
  return existsSync(join(folder, ".jj")) ? folder : jjWorkspaceBelow(root, dirname(folder));
}

/** The checkout that a linked worktree belongs to; for any other folder, itself. */
export async function mainCheckout(root: string): Promise<string> {
  const folders = (await findCheckout(root)).git;
  return folders && folders.common !== folders.own ? dirname(folders.common) : root;
}

/** The branch that a stopped rebase will return to. HEAD is detached meanwhile. */
export function branchBeingRebased({ own }: GitFolders): string | undefined {
  for (const folder of ["rebase-merge", "rebase-apply"]) {
    const file = join(own, folder, "head-name");
    if (statSync(file, { throwIfNoEntry: false })) return /^refs\/heads\/(.+)/.exec(readFileSync(file, "utf8"))?.[1];
  }
  return undefined;
}

/** The git command that has stopped half way in this worktree, such as `rebase`. */
export async function unfinishedCommand(root: string, { own }: GitFolders): Promise<string | undefined> {
  for (const [name, command] of Object.entries(UNFINISHED)) {
    // A reftable repository keeps these two refs in its tables, and not in files.
    const isInTable = /^(CHERRY_PICK|REVERT)_HEAD$/.test(name) && existsSync(join(own, "reftable"));
    if (isInTable ? await askGit(root, ["rev-parse", "--verify", "--quiet", name]) : existsSync(join(own, name)))
      return command;
  }
  return undefined;
}

/** The repository's work trees, the main one first, with the full name of the branch that each is on. */
export async function listWorktrees(root: string): Promise<{ path: string; ref?: string }[]> {
  const entries = (await git(root, ["worktree", "list", "--porcelain"])).split("\n\n");
  return entries.flatMap((entry) => {
    const path = /^worktree (.+)\nHEAD /.exec(entry)?.[1];
    return path && existsSync(path) ? [{ path, ref: /^branch (.+)/m.exec(entry)?.[1] }] : [];
  });
}

export async function checkGitVersion(): Promise<string> {
  const said = (await git("/", ["--version"])).trim();
  const version = /\d+\.\d+\.\d+/.exec(said)?.[0];
  if (version && Bun.semver.order(version, `${OLDEST_GIT}.0`) < 0)
    throw new Failure({ cause: "old-program", program: "git", version, oldest: OLDEST_GIT });
  return said;
}
