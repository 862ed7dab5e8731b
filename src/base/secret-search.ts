// Walks a checkout, with its ignored folders and the repositories in it, for the files that look secret.

import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import { readStart } from "./files.ts";
import { isLocalSettings, isSecretFolder, looksSecret, SUSPECT_NAME, startsScript } from "./secrets.ts";

export interface Suspect {
  /** Its real path, which for a link is the target's. */
  path: string;
  /** The nearest repository around the place where it was found. */
  repository: RepositoryFolder;
}

export interface Found {
  secrets: Suspect[];
  /** Files such as `config.local.js`, which are secrets only if git ignores them. `name` is the path in `repository`. */
  localSettings: (Suspect & { name: string })[];
  /** The `.git` folders of the checkout and of the repositories within it. */
  gitFolders: string[];
}

export interface RepositoryFolder {
  path: string;
  parent?: RepositoryFolder;
}

interface Folder {
  path: string;
  /** Its path from where the search began, with a slash at the end. */
  prefix: string;
  repository: RepositoryFolder;
  isSecret: boolean;
}

const PACKAGE_FOLDERS = new Set(["node_modules", "bower_components", "site-packages", "dist-packages", "Pods"]);

/** `skipped` has the real paths of folders that are not entered. */
export function searchForSecrets(root: string, skipped: string[]): Found {
  const all: Found = { secrets: [], localSettings: [], gitFolders: [] };
  const seen = new Set(skipped);
  const folders: Folder[] = [{ path: root, prefix: "", repository: { path: root }, isSecret: false }];
  for (const { path, prefix, isSecret, ...around } of folders) {
    const entries = entriesOf(path);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (prefix !== "" && holdsPackages(prefix, has)) continue;
    const repository = prefix !== "" && has(".git") ? { path, parent: around.repository } : around.repository;
    // Below the top of a git directory, a name such as `secrets` is a branch's.
    const entersFolders = !`/${prefix}`.endsWith("/.git/");
    if (!entersFolders) all.gitFolders.push(path);

    for (const entry of entries) {
      const { name } = entry;
      if (!entry.isDirectory() && !isSecret && !SUSPECT_NAME.test(name) && !isLocalSettings(name)) continue;
      const found = resolveEntry(path, entry);
      if (!found) continue;
      if (!found.isFolder) {
        const suspect = { path: found.path, repository };
        if (looksSecret(prefix + name, () => isScriptFile(found.path))) all.secrets.push(suspect);
        else if (isLocalSettings(name))
          all.localSettings.push({ ...suspect, name: relative(repository.path, `${path}/${name}`) });
        continue;
      }
      const isFollowed = !entry.isSymbolicLink() || isSecretFolder(name);
      if (!entersFolders || !isFollowed || PACKAGE_FOLDERS.has(name) || skipped.includes(found.path)) continue;
      if (entry.isSymbolicLink() && seen.has(found.path)) continue;
      if (entry.isSymbolicLink()) seen.add(found.path);
      const inner = { path: found.path, prefix: `${prefix}${name}/`, repository };
      folders.push({ ...inner, isSecret: isSecret || isSecretFolder(name) });
    }
  }
  return all;
}

/** A conda environment, or what Bundler, Go or Composer installed. */
function holdsPackages(prefix: string, has: (name: string) => boolean): boolean {
  if (has("conda-meta") || /(^|\/)vendor\/bundle\/$/.test(prefix)) return true;
  return /(^|\/)vendor\/$/.test(prefix) && (has("modules.txt") || has("autoload.php"));
}

/** What we may not list, the reviewer may not either. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Undefined for a link that leads nowhere, or to a device such as `/dev/null`. Password managers serve a pipe. */
function resolveEntry(folder: string, entry: Dirent): { path: string; isFolder: boolean } | undefined {
  const path = `${folder}/${entry.name}`;
  try {
    const kind = entry.isSymbolicLink() ? statSync(path) : entry;
    if (!kind.isDirectory() && !kind.isFile() && !kind.isFIFO()) return undefined;
    return { path: entry.isSymbolicLink() ? realpathSync(path) : path, isFolder: kind.isDirectory() };
  } catch {
    return undefined;
  }
}

function isScriptFile(file: string): boolean {
  try {
    return statSync(file).isFile() && startsScript(readStart(realpathSync(file), 2));
  } catch {
    return false;
  }
}
