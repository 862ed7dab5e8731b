// Rewrites the files in which tools record the checkout's location. Left unchanged in a copy, these files would point
// at the checkout's old build output.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { CopyStep } from "./plan.ts";

interface Places {
  original: string;
  root: string;
}

/** Returns a function that corrects the paths in a copied file, if CMake, a Python environment or Yarn owns it. */
export function relocator({ original, root }: Places, steps: CopyStep[]): (path: string) => void {
  const cmakeFolders = steps
    .filter(({ is, path }) => is === "ignored" && basename(path) === "CMakeCache.txt" && dirname(path) !== ".")
    .map(({ path }) => `${dirname(path)}/`);
  const environments = steps.filter(({ is }) => is === "environment").map(({ path }) => `${path}/`);
  const folders = [...cmakeFolders, ...environments];
  const checkout = new RegExp(`${RegExp.escape(original)}(?![\\w.-])`, "g");
  return (path) => {
    const file = join(root, path);
    if (folders.some((folder) => path.startsWith(folder))) rewrite(file, checkout, () => root);
    // Yarn refers to the packages in its global cache by paths that are relative to the project.
    else if (path === ".pnp.cjs")
      rewrite(
        file,
        /(?<="packageLocation": ")\.\.\/[^"]*/g,
        (cached) => `${relative(root, resolve(original, cached))}/`,
      );
  };
}

function rewrite(file: string, pattern: RegExp, replace: (found: string) => string): void {
  const bytes = readFileSync(file);
  if (bytes.includes(0)) return;
  const text = bytes.toString();
  const mended = text.replace(pattern, replace);
  if (mended !== text) writeFileSync(file, mended);
}
