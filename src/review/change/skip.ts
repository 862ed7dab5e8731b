// The files that are named to the reviewer, but are not required reading.
import { looksSecret } from "../../base/secrets.ts";
import { isSource } from "../../base/source.ts";
import { wideEncodingOf } from "./readable.ts";

export const ATTRIBUTES = ["linguist-generated", "filter", "codex-pane"];
/** As much as git looks at to tell binary from text. */
export const SNIFFED_BYTES = 8000;

const LOCK_FILES = new Set(
  [
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock",
    "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock flake.lock",
    "poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock conda-lock.yml",
    "Podfile.lock Package.resolved packages.lock.json gradle.lockfile .terraform.lock.hcl",
  ].flatMap((names) => names.split(" ")),
);

export function reasonByName(path: string, isScript: boolean): string | undefined {
  // Git lists an untracked repository as a folder.
  if (path.endsWith("/")) return "nested repository";
  if (looksSecret(path, () => isScript)) return "secret";
  return LOCK_FILES.has(path.slice(path.lastIndexOf("/") + 1)) ? "lock file" : undefined;
}

/** `attributes` must be the start commit's, or a change could exempt itself. */
export function reasonByAttributes(attributes: Record<string, string> = {}): string | undefined {
  if (attributes.filter === "lfs") return "LFS";
  if (attributes.filter?.startsWith("git-crypt")) return "secret";
  return ["set", "true"].includes(attributes["linguist-generated"] ?? "") ? "generated" : undefined;
}

/** Whether the project asks for a tracked file to be reviewed, whatever it is taken for. */
export function isMarkedForReview(attributes: Record<string, string> = {}): boolean {
  return attributes["codex-pane"] === "review";
}

export function startsScript(start: Buffer): boolean {
  return start.toString("latin1", 0, 2) === "#!";
}

/** `start` is the file's first bytes. A stray NUL does not make text binary. */
export function isBinary(path: string, start: Buffer): boolean {
  if (!start.includes(0) || isSource(path) || startsScript(start) || wideEncodingOf(start)) return false;
  const odd = start.filter((byte) => byte < 9 || (byte > 13 && byte < 32) || byte === 0xff).length;
  return odd * 10 > start.length;
}
