// Turns the paths that a reviewer should read into rules that a sandbox can enforce.
import { accessSync, constants, existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { isWithin, listFolder, realPathOf } from "../../base/files.ts";
import { foldersAround } from "../../base/secret-list.ts";
import { entriesOf } from "../../base/secret-search.ts";
import { HOME_SECRETS, looksSecret } from "../../base/secrets.ts";
import { holdsPrivateSettings } from "./known-toolchains.ts";

export interface Wanted {
  /** The checkout, and its git folder if that lies elsewhere. */
  repository: string[];
  /** Toolchains, and everything else that may be read. */
  others: string[];
  /** Files and folders to hide in any case, as real paths. */
  secrets: string[];
  /** Folders to hide even when a readable folder contains them. Wanted paths inside them stay readable. */
  privateFolders: string[];
}

export interface FileRules {
  readable: string[];
  denied: string[];
  /** The entries of each folder that is hidden entry by entry. An entry that appears later is not hidden. */
  listings: Record<string, string[]>;
}

/** Codex's `:minimal` makes these readable on Linux. */
const MINIMAL = ["/bin", "/sbin", "/usr", "/etc", "/lib", "/lib64", "/nix/store"];
const OTHER_SYSTEM_FOLDERS = ["/sys", "/opt"];
/** The root user can read these files, and so could a reviewer that runs as root. */
const SYSTEM_SECRETS = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private"];
/** Settings files that lie inside an installation, or in `/etc`, and sometimes hold a registry's password. */
const SETTINGS_FILES = ["etc/npmrc", "npmrc", ".condarc", "pip.conf", "gitconfig", "environment", "conf/settings.xml"];
/** Codex reads a path with one of these characters as a pattern, and allows patterns only for denials. */
export const PATTERN_CHARACTER = /[*?[\]]/;

/**
 * Works out which paths the sandbox may read and which it must deny. On Linux the sandbox has only the wanted paths and
 * the system folders. On a Mac, programs must be able to look at every folder above the files that they read, so
 * everything is readable there except the unwanted parts of private folders.
 */
export function fileRulesFor(wanted: Wanted, isMac = process.platform === "darwin"): FileRules {
  const given = [...wanted.repository, ...wanted.others].filter((path) => existsSync(path));
  const real = realPathsOf(given);
  const spellings = [...new Set([...given, ...real])];
  const widened = spellings.filter((path) => PATTERN_CHARACTER.test(path)).map(nearestPlainFolder);
  const system = [...MINIMAL, ...OTHER_SYSTEM_FOLDERS.filter((folder) => existsSync(folder))];
  const roots = isMac ? ["/"] : outermost([...system, ...spellings, ...widened]);

  const neighbours = wanted.repository.map((path) => dirname(path.replace(/\/\.git$/, "")));
  const surroundings = [...neighbours, ...widened, tmpdir(), "/tmp", "/Users", "/Volumes"].filter(
    (folder) => ![...real, ...system].some((path) => path === folder) && !real.some((path) => isWithin(path, folder)),
  );
  const realRoots = realPathsOf(roots);
  const privateFolders = realPathsOf([homedir(), ...wanted.privateFolders, ...surroundings]).filter(
    (folder) => folder !== "/" && realRoots.some((root) => isWithin(root, folder)),
  );
  const listings: FileRules["listings"] = {};
  const hidden = outermost([
    ...privateFolders.flatMap((folder) => hideAllBut(folder, real, listings)),
    ...wanted.secrets,
    ...secretsBeside(wanted.others),
  ]).filter((path) => !wanted.repository.some((folder) => isWithin(path, folder)));
  return {
    readable: roots.filter((root) => !MINIMAL.includes(root)),
    denied: outermost(roots.flatMap((root) => spelledWithin(root, hidden))),
    listings,
  };
}

/** Checks whether any folder that is hidden entry by entry has gained an entry since `listings` was recorded. */
export function hasNewEntries(listings: FileRules["listings"]): boolean {
  return Object.entries(listings).some(([folder, known]) => listFolder(folder).some((name) => !known.includes(name)));
}

/**
 * Lists the entries to deny in order to hide everything in a folder except the wanted paths. Links are skipped, because
 * denying a link would deny its target instead.
 */
function hideAllBut(folder: string, wanted: string[], listings: FileRules["listings"]): string[] {
  const inside = wanted.filter((path) => isWithin(folder, path));
  if (inside.length === 0) return [folder];
  if (inside.includes(folder)) return [];
  const entries = entriesOf(folder);
  listings[folder] = entries.map(({ name }) => name);
  return entries
    .filter((entry) => !entry.isSymbolicLink())
    .flatMap(({ name }) => hideAllBut(join(folder, name), inside, listings));
}

/** Finds the well-known secrets of the home folder and the system, and any at the top of a toolchain's folder. */
function secretsBeside(folders: string[]): string[] {
  const atTop = [...folders, "/etc"].flatMap((folder) => [
    ...entriesOf(folder)
      .filter((entry) => !entry.isDirectory() && looksSecret(entry.name))
      .map(({ name }) => join(folder, name)),
    ...SETTINGS_FILES.map((name) => join(folder, name)).filter(holdsPrivateSettings),
  ]);
  const known = [...HOME_SECRETS.map((path) => join(homedir(), path)), ...SYSTEM_SECRETS.filter(isReadable)];
  return realPathsOf([...atTop, ...known]);
}

/**
 * Rewrites the real paths that are inside `root` so that they begin with `root`. A folder that is allowed through a
 * link appears twice in the sandbox, and needs its denials in both places.
 */
function spelledWithin(root: string, realPaths: string[]): string[] {
  const real = realPathOf(root) ?? root;
  return realPaths.filter((path) => isWithin(real, path)).map((path) => join(root, relative(real, path)));
}

function nearestPlainFolder(path: string): string {
  return foldersAround(path).find((folder) => !PATTERN_CHARACTER.test(folder)) ?? "/";
}

/** Drops each path that lies within another. Codex cannot mount a link inside a folder that it has already mounted. */
function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !foldersAround(path).some((folder) => all.has(folder))).sort();
}

function realPathsOf(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => realPathOf(path) ?? []))];
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
