import { cpSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { draftBeside, listFolder, removeFolder } from "../base/files.ts";
import { makeTemporaryFolder } from "../base/temporary.ts";
import { resolveCommit } from "./history.ts";
import { askGit, git, gitLines, gitRecords, type Repository } from "./run.ts";
import { SUBMODULE } from "./versions.ts";

/** The user may have no identity configured, and these commits are on no branch of theirs. */
const IDENTITY = {
  GIT_AUTHOR_NAME: "codex-pane",
  GIT_AUTHOR_EMAIL: "codex-pane@localhost",
  GIT_COMMITTER_NAME: "codex-pane",
  GIT_COMMITTER_EMAIL: "codex-pane@localhost",
};

/** What a tool makes again by itself. */
const CACHE =
  /(^|\/)(node_modules|__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|\.cache)\/|\.pyc$|(^|\/)\.DS_Store$/;

/** A commit that holds the present files, uncommitted ones too. */
export async function commitPresentFiles(root: string): Promise<string> {
  const [tree, head] = await Promise.all([presentTree(root, "skip"), resolveCommit(root, "HEAD")]);
  const args = [
    "commit-tree",
    "--no-gpg-sign",
    ...(head ? ["-p", head] : []),
    "-m",
    "Starting point of a delegation",
    tree,
  ];
  return (await git(root, args, { env: IDENTITY })).trim();
}

export async function addWorktree(root: string, path: string, commit: string): Promise<void> {
  await git(await withoutHooks(root), ["worktree", "add", "--quiet", "--detach", path, commit]);
}

/** Git locks a worktree while it makes it, so one that was left half made takes `--force` twice. */
export async function removeWorktree(root: string, path: string): Promise<void> {
  await askGit(await withoutHooks(existsSync(root) ? root : path), ["worktree", "remove", "--force", "--force", path]);
  removeFolder(path);
}

/** Writes all that differs from `base` as a patch, and returns the diffstat. */
export async function writePatch(worktree: string, base: string, patch: string): Promise<string> {
  const tree = await presentTree(worktree, "take files");
  const draft = draftBeside(patch);
  await git(worktree, ["diff-tree", "--patch", "--binary", `--output=${draft}`, base, tree]);
  renameSync(draft, patch);
  return (await git(worktree, ["diff-tree", "-r", "--stat=100", base, tree])).trimEnd();
}

/** The submodule folders that have something in them. A worktree's start empty, and no patch can hold their files. */
export async function filledSubmodules(worktree: string, base: string): Promise<string[]> {
  const entries = await gitRecords(worktree, ["ls-tree", "-r", "-z", base]);
  const submodules = entries.filter((entry) => entry.startsWith(SUBMODULE)).map((entry) => entry.replace(/^.*?\t/, ""));
  return submodules.filter((path) => listFolder(join(worktree, path)).length > 0);
}

/** The files that git ignores, caches aside. A worktree starts with none, and no patch holds them. */
export async function ignoredFiles(worktree: string): Promise<string[]> {
  const paths = await gitRecords(worktree, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]);
  return paths.filter((path) => !CACHE.test(path));
}

/** Since git 2.54, a hook can also be set in the config, where `core.hooksPath` does not reach it. */
async function withoutHooks(root: string, more: Record<string, string> = {}): Promise<Repository> {
  const keys = await gitLines(root, ["config", "--name-only", "--get-regexp", "^hook\\..+\\.event$"]);
  const env = { ...more };
  let count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  for (const key of new Set(keys)) {
    env[`GIT_CONFIG_KEY_${count}`] = key.replace(/event$/, "enabled");
    env[`GIT_CONFIG_VALUE_${count}`] = "false";
    env.GIT_CONFIG_COUNT = String(++count);
  }
  return { root, env };
}

/**
 * A tree of the files as they are now, made through a copy of the index so that the real one is not written.
 * Of an untracked folder that is a repository itself, git would record only a commit id.
 */
async function presentTree(root: string, nested: "skip" | "take files"): Promise<string> {
  const index = (await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "index"])).slice(0, -1);
  const scratch = makeTemporaryFolder();
  const copy = join(scratch, "index");
  try {
    const repository = await withoutHooks(root, { GIT_INDEX_FILE: copy });
    const nestedRepositories = async (): Promise<string[]> =>
      (await gitRecords(repository, ["ls-files", "-z", "--others", "--exclude-standard"])).filter((path) =>
        path.endsWith("/"),
      );
    // Git compares the index's own time with the files' to spot edits made in the same instant.
    if (existsSync(index)) cpSync(index, copy, { preserveTimestamps: true });
    let found = await nestedRepositories();
    for (; nested === "take files" && found.length > 0; found = await nestedRepositories()) {
      // With an entry beneath it, it counts as a plain folder. Adding then drops the entry, which has no file.
      const blob = (await git(root, ["hash-object", "/dev/null"])).trim();
      const entries = found.flatMap((path) => ["--cacheinfo", `100644,${blob},${path}${crypto.randomUUID()}`]);
      await git(repository, ["update-index", "--add", "--replace", ...entries]);
    }
    // Without this, git refuses a new file outside a sparse checkout's folders.
    const sparse = (await askGit(root, ["config", "--bool", "core.sparseCheckout"])) === "true" ? ["--sparse"] : [];
    await git(repository, ["add", "--all", ...sparse, "--", ...found.map((path) => `:(exclude,literal)${path}`)]);
    return (await git(repository, ["write-tree"])).trim();
  } finally {
    removeFolder(scratch);
  }
}
