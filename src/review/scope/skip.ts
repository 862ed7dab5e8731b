// The files that are named to the reviewer, but are not required reading.
import { looksSecret } from "../../base/secrets.ts";
import { isSource } from "../../base/source.ts";

export const ATTRIBUTES = ["linguist-generated", "filter"];

const LOCK_FILES = new Set(
  [
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock",
    "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock flake.lock",
    "poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock conda-lock.yml",
    "Podfile.lock Package.resolved packages.lock.json gradle.lockfile .terraform.lock.hcl",
  ].flatMap((names) => names.split(" ")),
);

export function reasonByName(path: string): string | undefined {
  // Git lists an untracked repository as a folder.
  if (path.endsWith("/")) return "nested repository";
  if (looksSecret(path)) return "secret";
  return LOCK_FILES.has(path.slice(path.lastIndexOf("/") + 1)) ? "lock file" : undefined;
}

/** `attributes` must be the start commit's, or a change could exempt itself. */
export function reasonByAttributes(attributes: Record<string, string> = {}): string | undefined {
  if (attributes.filter === "lfs") return "LFS";
  if (attributes.filter?.startsWith("git-crypt")) return "secret";
  return ["set", "true"].includes(attributes["linguist-generated"] ?? "") ? "generated" : undefined;
}

/** `start` is the file's first bytes. A stray NUL does not make text binary. */
export function isBinary(path: string, start: Buffer): boolean {
  if (!start.includes(0) || isSource(path) || start.toString("latin1", 0, 2) === "#!") return false;
  const odd = start.filter((byte) => byte < 9 || (byte > 13 && byte < 32) || byte === 0xff).length;
  return odd * 10 > start.length;
}
