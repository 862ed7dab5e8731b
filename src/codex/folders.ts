// The folders that a sandbox of ours gets in the state folder.
import { join } from "node:path";
import { stateFolder } from "../base/files.ts";
import { checksum } from "../base/text.ts";

/** The one folder in which a pane's commands can write. `name` is the pane's checkout, or the name that it goes by. */
export function scratchFolder(name: string): string {
  return join(stateFolder(), "scratch", checksum(name));
}

/** Holds what we prepare for a pane's launch, such as its instructions. Its commands can read it and cannot write it. */
export function supportFolder(name: string): string {
  return join(stateFolder(), "support", checksum(name));
}

/** Each running proof has a folder in here, with its own scratch and support folders and an empty home for Codex. */
export function proofsFolder(): string {
  return join(stateFolder(), "proofs");
}

export function isScratchPath(path: string): boolean {
  return /\/scratch\/[0-9a-f]{24}$/.test(path);
}
