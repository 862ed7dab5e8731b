// Decides which files need no review. Skipped files are only named to the reviewer. Prose is shown to the reviewer, but
// the gate does not require it to be reviewed.
import { readStart } from "../../base/files.ts";
import { looksSecret, startsScript } from "../../base/secrets.ts";
import { isSource } from "../../base/source.ts";
import { pathIn } from "../../git/names.ts";
import { readBlobs } from "../../git/objects.ts";
import { blobOf, modeOf, PLAIN } from "../../git/versions.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import type { Candidate } from "./candidates.ts";
import type { FilePatch } from "./hunks.ts";
import { isWide } from "./readable.ts";

export const ATTRIBUTES = ["linguist-generated", "filter", "codex-pane"];
/** The number of bytes that git reads to tell a binary file from text. */
export const SNIFFED_BYTES = 8000;

const LOCK_FILES = new Set(
  [
    "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock",
    "Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock mix.lock pubspec.lock flake.lock",
    "poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock conda-lock.yml",
    "Podfile.lock Package.resolved packages.lock.json gradle.lockfile .terraform.lock.hcl",
  ].flatMap((names) => names.split(" ")),
);

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)(licen[cs]e|copying|notice|authors|changelog|readme)$/i;
/** Programs read a `.txt` as often as people do, so only the usual names and places make it prose. */
const PROSE_TXT =
  /(^|\/)(licen[cs]e|copying|notice|authors|change(log|s)|readme|notes?|todo)\.txt$|(^|\/)docs?\/.*\.txt$/i;
const BUILD_INPUT = /(requirements|constraints|cmakelists|robots)([^/]*|\/[^/]+)\.txt$/i;

/** Matches the paths of files that instruct an agent, which the gate does not treat as prose. */
const FOR_AGENTS = [
  /(^|\/)(agents?|claude|review|skill|gemini|qwen|warp|crush|replit|conventions)(\.\w+)?\.md$/i,
  /(^|[/._-])(instructions|prompts?|agent|chatmode|rules)\.md$/i,
  /(^|\/)((sub|micro)?agents?|skills?|commands?|prompts?|rules|instructions|chatmodes|output-styles|workflows)\//i,
  // Each new agent adds its own hidden folder, so all hidden paths match except the folders known to be for people.
  /(^|\/)\.(?!(github|gitlab|changeset)\/)/i,
];

export function reasonByName(path: string, isScript: boolean): string | undefined {
  // Git lists an untracked repository as a folder.
  if (path.endsWith("/")) return "nested repository";
  if (looksSecret(path, () => isScript)) return "secret";
  return LOCK_FILES.has(path.slice(path.lastIndexOf("/") + 1)) ? "lock file" : undefined;
}

/**
 * Returns the reason to skip a file because of its git attributes, if there is one. `attributes` must come from the
 * start commit, or a change could exempt itself from review.
 */
export function reasonByAttributes(attributes: Record<string, string> = {}): string | undefined {
  if (attributes.filter === "lfs") return "LFS";
  if (attributes.filter?.startsWith("git-crypt")) return "secret";
  return ["set", "true"].includes(attributes["linguist-generated"] ?? "") ? "generated" : undefined;
}

/** Checks whether the project asks for a tracked file to be reviewed even if it would otherwise be skipped. */
export function isMarkedForReview(attributes: Record<string, string> = {}): boolean {
  return attributes["codex-pane"] === "review";
}

/**
 * Finds the scripts that would be treated as secrets because of their names alone. Only the first two bytes of each
 * such file are read. A deleted file is judged by its old content.
 */
export async function scriptsNamedAsSecrets(workspace: Workspace, candidates: Candidate[]): Promise<Set<string>> {
  const doubtful = candidates.filter(({ path }) => looksSecret(path) && !looksSecret(path, () => true));
  const storedAs = ({ before, present }: Candidate): string | undefined =>
    present.is === "staged" ? blobOf(present.version ?? before) : undefined;
  const ids = doubtful.flatMap((file) => storedAs(file) ?? []);
  const blobs = await readBlobs(repositoryOf(workspace), ids, 2);
  const scripts = doubtful.filter((file) => {
    const id = storedAs(file);
    const start = id ? blobs.get(id)?.start : startOnDisk(workspace.checkout.root, file.path);
    return start && startsScript(start);
  });
  return new Set(scripts.map(({ path }) => path));
}

/** Reads the first two bytes of a file. Returns undefined for a link and for a file that cannot be read. */
function startOnDisk(root: string, path: string): Buffer | undefined {
  try {
    return readStart(pathIn(root, path), 2);
  } catch {
    return undefined;
  }
}

/** Checks whether a file is binary, given its first bytes in `start`. A stray NUL does not make text binary. */
export function isBinary(path: string, start: Buffer): boolean {
  if (!start.includes(0) || isSource(path) || startsScript(start) || isWide({ start })) return false;
  const odd = start.filter((byte) => byte < 9 || (byte > 13 && byte < 32) || byte === 0xff).length;
  return odd * 10 > start.length;
}

/** Checks whether a change affects only text that people read. Instructions for agents and scripts are not prose. */
export function isProse({ path, renamedFrom, before, after, isMarked }: FilePatch): boolean {
  const isPlainFile = [before, after].every((version) => version === null || modeOf(version) === PLAIN);
  return !isMarked && isPlainFile && isProsePath(path) && isProsePath(renamedFrom ?? path);
}

function isProsePath(path: string): boolean {
  const isReadByProgram = [BUILD_INPUT, ...FOR_AGENTS].some((pattern) => pattern.test(path));
  return (PROSE.test(path) || PROSE_TXT.test(path)) && !isReadByProgram;
}
