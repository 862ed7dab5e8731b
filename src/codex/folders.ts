// The folders that a sandbox of ours gets.
import { accessSync, constants, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER, stateFolder } from "../base/files.ts";
import { checksum } from "../base/text.ts";

/**
 * Returns the folder beneath which commands write and copies are made. Web servers and globs skip every file whose path
 * has a hidden folder, as the usual state folder's has, so tests would fail there. The state folder serves only if we
 * cannot have a private folder in /var/tmp from which programs can run.
 */
export function workFolder(state = stateFolder()): string {
  const folder = `/var/tmp/codex-pane-${checksum(state).slice(0, 12)}`;
  try {
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    const stats = lstatSync(folder);
    if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077) return state;
    writeFileSync(join(folder, "executable"), "", { mode: PRIVATE_FOLDER });
    accessSync(join(folder, "executable"), constants.X_OK);
    return folder;
  } catch {
    return state;
  }
}

/** The one folder in which a pane's commands can write. `name` is the pane's checkout, or the name that it goes by. */
export function scratchFolder(name: string): string {
  return join(workFolder(), "scratch", checksum(name));
}

/** Holds what we prepare for a pane's launch, such as its instructions. Its commands can read it and cannot write it. */
export function supportFolder(name: string): string {
  return join(stateFolder(), "support", checksum(name));
}

/** Each running proof has a folder in here, with its own scratch and support folders and an empty home for Codex. */
export function proofsFolder(): string {
  return join(workFolder(), "proofs");
}

export function isScratchPath(path: string): boolean {
  return /\/scratch\/[0-9a-f]{24}$/.test(path);
}
