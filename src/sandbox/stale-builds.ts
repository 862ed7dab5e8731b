// Decides which ignored folders hold build output that is older than its source. A proof that ran such output would
// test the old code, so a copy leaves it out, and the proof builds what it needs.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin, readOwnJson } from "../base/files.ts";
import { asObject } from "../base/json.ts";

export interface IgnoredFolder {
  /** The path from the checkout's root. */
  path: string;
  /** The time at which the folder's newest file was written. */
  modifiedMs: number;
  isTooLargeToCopy: boolean;
}

const BUILD_FOLDER = /^(_?build.*|cmake-build.*|dist|out|target|obj)$/;

export function isStaleBuild(
  root: string,
  folder: IgnoredFolder,
  sources: { path: string; modifiedMs: number }[],
): boolean {
  const itsPackage = packageOf(root, folder.path);
  const isEntryPoint =
    itsPackage !== undefined && entryPointsOf(root, itsPackage).some((path) => isWithin(join(root, folder.path), path));
  // A smaller build folder is copied with old file times, so a build tool rebuilds it anyway.
  if (!isEntryPoint && !(folder.isTooLargeToCopy && BUILD_FOLDER.test(basename(folder.path)))) return false;
  const home = isEntryPoint ? itsPackage : dirname(folder.path);
  return sources.some(
    ({ path, modifiedMs }) => modifiedMs > folder.modifiedMs && (home === "." || path.startsWith(`${home}/`)),
  );
}

function packageOf(root: string, path: string): string | undefined {
  if (path === ".") return undefined;
  return existsSync(join(root, dirname(path), "package.json")) ? dirname(path) : packageOf(root, dirname(path));
}

function entryPointsOf(root: string, folder: string): string[] {
  const { main, exports, bin } = asObject(readOwnJson(join(root, folder, "package.json")));
  const stringsIn = (value: unknown): string[] =>
    typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
  return stringsIn([main, exports, bin]).map((path) => join(root, folder, path));
}
