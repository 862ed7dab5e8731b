import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../base/failure.ts";
import { git, tryGit } from "./run.ts";

export interface Checkout {
  /** Git's top level, else the folder's real path. */
  root: string;
  /** Undefined outside git. */
  git?: GitFolders;
}

export interface GitFolders {
  /** This worktree's own git directory. */
  own: string;
  /** The one that all worktrees share. */
  common: string;
  /** `sha1` or `sha256`. */
  hash: string;
  shallow: boolean;
}

/** The first with `rev-parse --path-format`. */
export const OLDEST_GIT = "2.31";

const QUESTIONS = [
  "--show-object-format",
  "--is-shallow-repository",
  "--show-toplevel",
  "--git-dir",
  "--git-common-dir",
];

export async function findCheckout(dir = "."): Promise<Checkout> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Failure({ cause: "no-such-folder", folder: dir });
  }
  const { ok, stdout, stderr } = await tryGit(dir, ["rev-parse", "--path-format=absolute", ...QUESTIONS]);
  if (stderr.includes("dubious ownership")) {
    throw new Failure({ cause: "git-failed", command: "rev-parse", folder: resolve(dir), quote: stderr });
  }
  const [, hash, shallow, root, own, common] = /^(\w+)\n(\w+)\n(.+)\n(\/.*)\n(\/.*)\n$/s.exec(stdout) ?? [];
  if (ok && hash && root && own && common) return { root, git: { own, common, hash, shallow: shallow === "true" } };
  // A git that is too old fails in the same way as one that finds no repository.
  await checkGitVersion();
  // Where the current folder has been deleted, `resolve` throws, and Bun's `realpath` would give the executable's.
  return { root: realpathSync(resolve(dir)) };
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

export async function checkGitVersion(): Promise<string> {
  const said = (await git("/", ["--version"])).trim();
  const version = /\d+\.\d+\.\d+/.exec(said)?.[0];
  if (version && Bun.semver.order(version, `${OLDEST_GIT}.0`) < 0)
    throw new Failure({ cause: "old-program", program: "git", version, oldest: OLDEST_GIT });
  return said;
}
