// Keeps git working in a sandbox that hides the user's own git config, and any repository's config with a credential.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { holdsCredential } from "../../base/credentials.ts";
import { listFolder, readOrEmpty, writeAtomically, writePrivately } from "../../base/files.ts";
import { quote } from "../../base/shell.ts";
import type { Checkout } from "../../git/checkout.ts";
import { cleanedConfig, worktreeFoldersOf } from "../../git/credentials.ts";
import { askGit } from "../../git/run.ts";

export interface GitSetup {
  /** The files and folders outside the repository that git reads. */
  paths: string[];
  variables: Record<string, string>;
  /** A folder with a wrapper for git, which must come first on PATH. */
  wrapperFolder?: string;
}

/** The user's settings that decide which files git sees as changed, and whether it opens the repository at all. */
const KEPT_SETTINGS =
  "^(core\\.(autocrlf|eol|excludesfile|attributesfile)|safe\\.directory|init\\.defaultbranch|filter\\.lfs\\..*)$";
/** The settings that name a file of patterns, with the name that the file has by default. */
const RULE_FILES = { "core.excludesfile": "ignore", "core.attributesfile": "attributes" };
/** A test that makes a commit needs an author. */
const AUTHOR = "[user]\nname = codex-pane\nemail = codex-pane@localhost\n";
/** The entries that git looks for in a repository's common folder, apart from `config`. */
const COMMON_ENTRIES = "HEAD objects refs packed-refs reftable logs info shallow worktrees modules lfs".split(" ");

/** Writes what git needs into `support`, a folder that the sandbox can read and cannot write. */
export async function setUpGit({ root, git }: Checkout, denied: string[], support: string): Promise<GitSetup> {
  const records = (await askGit(root, ["config", "-z", "--get-regexp", KEPT_SETTINGS]))?.split("\0") ?? [];
  const given = records.map((record) => record.split("\n")).filter(([, value]) => value && !holdsCredential(value));
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const ruleFiles = Object.entries(RULE_FILES).map(([key, name]) => {
    const named = given.findLast(([each]) => each === key)?.[1]?.replace(/^~(?=\/)/, homedir);
    const file = resolve(root, named ?? join(usual, name));
    // Git would warn in every command about a file in a folder that it may not enter, so /dev/null stands in for a file
    // that is missing or empty.
    return [key, readOrEmpty(file) === "" ? "/dev/null" : file];
  });
  const config = join(support, "gitconfig");
  writePrivately(
    config,
    AUTHOR + [...given, ...ruleFiles].map(([key = "", value = ""]) => asConfig(key, value)).join(""),
  );

  const hidden = denied.filter((path) => basename(path) === "config" && existsSync(join(path, "../HEAD")));
  return {
    paths: [
      ...ruleFiles.flatMap(([, file]) => (file && file !== "/dev/null" ? file : [])),
      ...(git ? alternatesOf(join(git.common, "objects")) : []),
    ],
    variables: { GIT_CONFIG_GLOBAL: config, GIT_CONFIG_NOSYSTEM: "1" },
    wrapperFolder: hidden.length > 0 ? await writeWrapper(hidden.map(dirname), support) : undefined,
  };
}

function asConfig(key: string, value: string): string {
  const [section, ...rest] = key.split(".");
  const name = rest.pop();
  return `[${[section, ...rest.map((part) => `"${part}"`)].join(" ")}]\n${name} = ${JSON.stringify(value)}\n`;
}

/** Lists the object folders that a repository borrows from, as after `git clone --reference`. */
function alternatesOf(objects: string): string[] {
  const folders = new Set([objects]);
  for (const folder of folders) {
    const lines = readOrEmpty(join(folder, "info/alternates")).split("\n").filter(Boolean);
    for (const path of lines.map((line) => resolve(folder, line)))
      if (basename(path) === "objects" && existsSync(join(path, "pack"))) folders.add(path);
  }
  return [...folders].slice(1);
}

/**
 * Writes a wrapper for git and returns its folder. Git refuses to run if it cannot read a repository's config, so the
 * wrapper points git at a folder of links with a cleaned config. The wrapper does so for these repositories only,
 * because setting GIT_COMMON_DIR for all of them would break the repositories that tests create.
 */
async function writeWrapper(repositories: string[], support: string): Promise<string> {
  const [git, helpers] = [Bun.which("git") ?? "git", (await askGit("/", ["--exec-path"])) ?? ""];
  const folder = join(support, "git");
  const standIns = repositories
    .flatMap((common) => worktreeFoldersOf(common).map((own) => ({ common, own })))
    .map(({ common, own }, index) => {
      const standIn = join(folder, String(index));
      writePrivately(join(standIn, "config"), cleanedConfig(common, own));
      for (const name of COMMON_ENTRIES) symlinkSync(join(common, name), join(standIn, name));
      return `  ${quote(own)}) export GIT_COMMON_DIR=${quote(standIn)} ;;`;
    });

  // Git runs itself from its folder of helpers, for example for a submodule, so that folder gets the wrapper too.
  const [bin, libexec] = [join(folder, "bin"), join(folder, "libexec")];
  mkdirSync(libexec);
  for (const name of listFolder(helpers))
    symlinkSync(name === "git" ? join(bin, name) : join(helpers, name), join(libexec, name));
  const script = `#!/bin/sh
unset GIT_COMMON_DIR
export GIT_EXEC_PATH=${quote(libexec)}
find_git_folder() {
  left=$#
  while [ "$left" -gt 0 ]; do
    case $1 in
      init | clone) return ;;
      -C | -c | --git-dir | --work-tree) set -- "$@" "$1" "$2"; shift 2; left=$((left - 2)) ;;
      -*) set -- "$@" "$1"; shift; left=$((left - 1)) ;;
      *) shift "$left"; left=0 ;;
    esac
  done
  GIT_COMMON_DIR=${quote(join(folder, "0"))} ${quote(git)} "$@" rev-parse --absolute-git-dir
}
case $(find_git_folder "$@" 2>/dev/null </dev/null) in
${standIns.join("\n")}
esac
exec ${quote(git)} "$@"
`;
  writeAtomically(join(bin, "git"), script, 0o700);
  return bin;
}
