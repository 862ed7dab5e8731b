// Finds the user's toolchains by following PATH, so that the sandbox can read them but not the files around them.
import { existsSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin, listFolder, readOrEmpty, realPathOf } from "../../base/files.ts";
import { foldersAround } from "../../base/secret-list.ts";
import { entriesOf } from "../../base/secret-search.ts";
import type { Variables } from "./environment.ts";
import { goPaths, knownToolchainPaths } from "./known-toolchains.ts";

/** Matches the names of the folders that an installation has next to its `bin` folder. */
const INSTALLED_PART = /^(lib(\d*|exec|rary)|pkg|codex-path|codex-resources)$/;
/** Under WSL, PATH also has dozens of Windows folders, which are slow to list and hold nothing that runs here. */
const WINDOWS_FOLDER = /^\/mnt\/[a-z]\//;
const SHARED_FOLDERS = [".local", ".local/share", ".local/state", ".config", ".cache", "Library", "Library/Caches"];

/** Lists the paths of the toolchains that the variables and the checkout lead to. Some may not exist. */
export function toolchainPaths(root: string, variables: Variables): string[] {
  const shared = sharedFolders(variables);
  const isShared = (path: string): boolean => shared.some((folder) => isWithin(realPathOf(path) ?? path, folder));
  const installation = (bin: string): string[] => installationAround(bin, isShared);
  // The checkout is untrusted, so links in its folders grant no access, even if such a folder is on PATH.
  const onPath = (variables.PATH ?? "")
    .split(":")
    .filter((entry) => isAbsolute(entry) && !WINDOWS_FOLDER.test(entry) && !isWithin(root, entry))
    .flatMap((entry) => [resolve(entry), realPathOf(entry) ?? []].flat());
  const entries = [...new Set(onPath)].filter((entry) => !isShared(entry) && !isWithin(root, entry));
  const paths = [
    ...[...entries, ...interpreterFolders(root)].flatMap((entry) => [entry, ...installation(entry)]),
    ...entries.flatMap(linkTargetsIn).flatMap((program) => programPaths(program, isShared)),
    ...knownToolchainPaths(variables),
    ...packageFolders(root),
  ];
  return [...new Set(paths)].filter((path) => !isShared(path));
}

/** Lists what a program needs to run: the packages that it was installed with, or its installation, and itself. */
export function programPaths(program: string, isShared: (path: string) => boolean = () => false): string[] {
  const packages = foldersAround(program).findLast((folder) => basename(folder) === "node_modules");
  if (packages) return [packages];
  return [
    program,
    ...(/^s?bin$/.test(basename(dirname(program))) ? installationAround(dirname(program), isShared) : []),
  ];
}

/**
 * Lists the folders that hold much more than toolchains. None of them, and no folder above one of them, is ever allowed
 * as a whole.
 */
function sharedFolders(variables: Variables): string[] {
  const named = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"].flatMap((name) => variables[name] || []);
  const folders = [...SHARED_FOLDERS.map((name) => join(homedir(), name)), ...named, ...goPaths(variables)];
  return [homedir(), ...folders].map((folder) => realPathOf(folder) ?? folder);
}

/**
 * Lists the paths of the installation that `bin` belongs to. The folder above `bin` counts as an installation only if
 * it has libraries, so `~/.fly/bin` does not expose `~/.fly`. In a shared folder such as `~/.local`, only the libraries
 * count. A folder that is another repository never counts.
 */
function installationAround(bin: string, isShared: (path: string) => boolean): string[] {
  const parent = dirname(bin);
  const names = listFolder(parent);
  const parts = names.filter((name) => INSTALLED_PART.test(name));
  if (parts.length === 0 || names.includes(".git")) return [];
  if (!isShared(parent)) return [parent];
  return parts.filter((name) => name !== "pkg").map((name) => join(parent, name));
}

/**
 * Lists the programs that a folder's links point to. Both the immediate and the final target are listed, because each
 * link on the way must be readable.
 */
function linkTargetsIn(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links.flatMap(({ name }) => {
    const real = realPathOf(join(folder, name));
    if (!real || Bun.which(real) === null) return [];
    return [resolve(folder, readlinkSync(join(folder, name))), real].filter((path) => !/^\/(usr|etc)\//.test(path));
  });
}

/**
 * Finds the interpreter folder of each Python environment at the top of the checkout. The folder that `pyvenv.cfg`
 * names counts only if it really holds a Python interpreter.
 */
function interpreterFolders(root: string): string[] {
  return listFolder(root).flatMap((name) => {
    const bin = /^home\s*=\s*(\/.*\/bin)\s*$/m.exec(readOrEmpty(join(root, name, "pyvenv.cfg")))?.[1];
    return bin && listFolder(bin).some((program) => /^(python|pypy)[\d.]*$/.test(program)) ? resolve(bin) : [];
  });
}

/**
 * Lists the package folders outside the checkout. Node looks for packages in every folder above the checkout, and a
 * worktree often links to the packages of its main checkout.
 */
function packageFolders(root: string): string[] {
  const linked = entriesOf(root)
    .filter((entry) => entry.isSymbolicLink())
    .flatMap(({ name }) => realPathOf(join(root, name)) ?? [])
    .filter((target) => basename(target) === "node_modules" || existsSync(join(target, "pyvenv.cfg")));
  return [...foldersAround(root).map((folder) => join(folder, "node_modules")), ...linked];
}
