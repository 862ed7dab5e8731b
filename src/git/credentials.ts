// Finds the files in a git folder that hold a credential, such as a token in a remote's URL.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { holdsCredential, withoutUrlCredentials } from "../base/credentials.ts";
import { listFolder, readOrEmpty, realPathOf } from "../base/files.ts";
import { entriesOf } from "../base/secret-search.ts";

/** Matches a `path` setting, which may follow its section's heading, be quoted, and end in a comment. */
const INCLUDE = /^\s*(?:\[[^\]]*\]\s*)?path\s*=\s*(?:"([^"]+)"|([^";#]+?))\s*(?:[;#].*)?$/is;

/**
 * Lists the files to hide in a repository's git folder and in those of its submodules. If any config file holds a
 * credential, the list also has the main `config`, because git must then be given a cleaned copy of that.
 */
export function credentialFilesIn(common: string): string[] {
  const main = join(common, "config");
  const folders = worktreeFoldersOf(common);
  const configs = withIncludes([main, ...folders.map((folder) => join(folder, "config.worktree"))]);
  const exposed = configs.filter((file) => holdsCredential(readOrEmpty(file)));
  // `git pull URL` writes its whole command line into the reflog.
  const reflogs = folders.map((folder) => join(folder, "logs")).filter((logs) => hasUrlCredential(join(logs, "HEAD")));
  const own = [...(exposed.length > 0 ? [main] : []), ...exposed, ...reflogs];
  return [
    ...own.flatMap((path) => realPathOf(path) ?? []),
    ...folders.flatMap((folder) => submoduleFoldersIn(join(folder, "modules"))).flatMap(credentialFilesIn),
  ];
}

/** Lists the git folder of each worktree, the main one first. */
export function worktreeFoldersOf(common: string): string[] {
  return [common, ...listFolder(join(common, "worktrees")).map((name) => join(common, "worktrees", name))];
}

/** Returns a worktree's whole config as one file, without credentials and without references to other files. */
export function cleanedConfig(common: string, own: string): string {
  const text = `${readOrEmpty(join(common, "config"))}\n${readOrEmpty(join(own, "config.worktree"))}`;
  const lines = withoutUrlCredentials(text.replace(/\\\r?\n/g, "")).split("\n");
  const isDropped = (line: string): boolean =>
    holdsCredential(line) || INCLUDE.test(line) || /^\s*worktreeConfig\b/i.test(line);
  // A setting may follow its section's heading on the same line.
  return lines.map((line) => (isDropped(line) ? (/^\s*\[[^\]]*\]/.exec(line)?.[0] ?? "") : line)).join("\n");
}

function withIncludes(configs: string[]): string[] {
  const files = new Set(configs);
  for (const file of files) {
    for (const line of readOrEmpty(file).split("\n")) {
      const [, quoted, included = quoted] = INCLUDE.exec(line) ?? [];
      const path = included && realPathOf(resolve(dirname(file), included));
      if (path) files.add(path);
    }
  }
  return [...files];
}

function hasUrlCredential(file: string): boolean {
  const text = readOrEmpty(file);
  return withoutUrlCredentials(text) !== text;
}

/** A submodule's name can have slashes, so its git folder can lie at any depth. */
function submoduleFoldersIn(folder: string): string[] {
  return entriesOf(folder)
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => join(folder, name))
    .flatMap((path) => (existsSync(join(path, "HEAD")) ? [path] : submoduleFoldersIn(path)));
}
