// Finds the Python settings that a copy needs. Python's tools identify the checkout by its absolute path, so an
// editable install would otherwise import from the checkout instead of the copy.
import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isWithin, listFolder } from "../base/files.ts";
import { ifInReach } from "./disk.ts";

/** Lists the checkout's folders that these environments import from. */
export function editableFolders(checkout: string, environments: string[]): string[] {
  const named = environments
    .flatMap((environment) => pathsIn(join(environment, "lib")))
    .flatMap((library) => pathsIn(join(library, "site-packages")))
    .flatMap(foldersNamedBy);
  const isSource = (folder: string): boolean =>
    isAbsolute(folder) && isWithin(checkout, folder) && !environments.some((each) => isWithin(each, folder));
  return [...new Set(named.filter(isSource))];
}

/**
 * Finds the checkout's Poetry environment. Poetry keeps it in its cache, under a digest of the project's path, and
 * would not find it from a copy, which has a different cache and a different path.
 */
export function poetryEnvironment(checkout: string, cache: string): string | undefined {
  const digest = Bun.CryptoHasher.hash("sha256", checkout, "base64url").slice(0, 8);
  return pathsIn(join(cache, "pypoetry/virtualenvs")).findLast((path) => path.includes(`-${digest}-py`));
}

function pathsIn(folder: string): string[] {
  return listFolder(folder).map((name) => join(folder, name));
}

/**
 * Lists the import folders that a file in `site-packages` names. A `.pth` file has one folder on each line, and the
 * finder that setuptools writes maps each package to its own path.
 */
function foldersNamedBy(file: string): string[] {
  const read = (): string => ifInReach(() => readFileSync(file, "utf8")) ?? "";
  if (file.endsWith(".pth")) return read().split(/\r?\n/);
  if (!/\/__editable__[^/]*finder\.py$/.test(file)) return [];
  const mapping = /^MAPPING\b.*/m.exec(read())?.[0] ?? "";
  return [...mapping.matchAll(/: (['"])(\/.*?)\1/g)].map(([, , path = ""]) => dirname(path));
}
