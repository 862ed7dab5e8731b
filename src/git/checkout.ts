import { realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Failure } from "../base/failure.ts";
import { askGit, git, runGit } from "./run.ts";

export interface Checkout {
  /** Git's top level, else the folder's real path. */
  root: string;
  /** Undefined outside git. */
  gitDir?: string;
}

export async function findCheckout(dir = "."): Promise<Checkout> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Failure("usage", `${dir} is not a folder; --repo takes a checkout that exists`);
  }
  const { ok, stdout, stderr } = await runGit(dir, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
  if (stderr.includes("dubious ownership"))
    throw new Failure("environment", "git refuses this checkout.", { quote: stderr });
  const [, root, gitDir] = /^(.+)\n(\/.*)\n$/s.exec(stdout) ?? [];
  // Where the current folder has been deleted, `resolve` throws, and Bun's `realpath` would give the executable's.
  return ok && root ? { root, gitDir } : { root: realpathSync(resolve(dir)) };
}

/** The checkout that a linked worktree belongs to; for any other folder, itself. */
export async function mainCheckout(root: string): Promise<string> {
  const folders = await askGit(root, ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir"]);
  const [shared, own] = folders?.split("\n") ?? [];
  return shared && shared !== own ? dirname(shared) : root;
}

export async function gitVersion(): Promise<string> {
  return (await git("/", ["--version"])).trim();
}
