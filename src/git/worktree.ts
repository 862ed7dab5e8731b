import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listFolder } from "../base/files.ts";
import { resolveCommit } from "./history.ts";
import { git, gitRecords } from "./run.ts";

/** The user may have no identity configured, and these commits are on no branch of theirs. */
const IDENTITY = {
  GIT_AUTHOR_NAME: "codex-pane",
  GIT_AUTHOR_EMAIL: "codex-pane@localhost",
  GIT_COMMITTER_NAME: "codex-pane",
  GIT_COMMITTER_EMAIL: "codex-pane@localhost",
};

/** Checks out the present files, uncommitted ones too, at `path`. Returns the commit that holds them. */
export async function addWorktree(root: string, path: string): Promise<string> {
  const [tree, head] = await Promise.all([presentTree(root, "skip"), resolveCommit(root, "HEAD")]);
  const parent = head ? ["-p", head] : [];
  const args = ["commit-tree", "--no-gpg-sign", ...parent, "-m", "Starting point of a delegation", tree];
  const commit = (await git(root, args, { env: IDENTITY })).trim();
  await git(root, ["worktree", "add", "--quiet", "--detach", path, commit]);
  return commit;
}

/** Writes all that differs from `base` as a patch, and returns the diffstat. */
export async function writePatch(worktree: string, base: string, patch: string): Promise<string> {
  const tree = await presentTree(worktree, "take files");
  const draft = `${patch}.${process.pid}.tmp`;
  await git(worktree, ["diff-tree", "--patch", "--binary", `--output=${draft}`, base, tree]);
  renameSync(draft, patch);
  return (await git(worktree, ["diff-tree", "-r", "--stat=100", base, tree])).trimEnd();
}

export async function removeWorktree(path: string): Promise<void> {
  await git(path, ["worktree", "remove", "--force", path]);
}

/** The submodule folders that have something in them. A worktree's start empty, and no patch can hold their files. */
export async function filledSubmodules(worktree: string, base: string): Promise<string[]> {
  const entries = await gitRecords(worktree, ["ls-tree", "-r", "-z", base]);
  const submodules = entries.filter((entry) => entry.startsWith("160000")).map((entry) => entry.replace(/^.*?\t/, ""));
  return submodules.filter((path) => listFolder(join(worktree, path)).length > 0);
}

/**
 * A tree of the files as they are now, made through a copy of the index so that the real one is not written.
 * Of an untracked folder that is a repository itself, git would record only a commit id.
 */
async function presentTree(root: string, nested: "skip" | "take files"): Promise<string> {
  const index = (await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "index"])).slice(0, -1);
  const scratch = mkdtempSync(join(tmpdir(), "codex-pane-"));
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  const repositories = async (): Promise<string[]> =>
    (await gitRecords(root, ["ls-files", "-z", "--others", "--exclude-standard"], { env })).filter((path) =>
      path.endsWith("/"),
    );
  try {
    // Git compares the index's own time with the files' to spot edits made in the same instant.
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    let found = await repositories();
    for (; nested === "take files" && found.length > 0; found = await repositories()) {
      // With an entry beneath it, it counts as a plain folder. Adding then drops the entry, which has no file.
      const blob = (await git(root, ["hash-object", "/dev/null"])).trim();
      const entries = found.flatMap((path) => ["--cacheinfo", `100644,${blob},${path}${crypto.randomUUID()}`]);
      await git(root, ["update-index", "--add", "--replace", ...entries], { env });
    }
    await git(root, ["add", "--all", "--", ...found.map((path) => `:(exclude,literal)${path}`)], { env });
    return (await git(root, ["write-tree"], { env })).trim();
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
