// What a test reads out of a brief.
import { readFileSync } from "node:fs";
import { patchFilesIn } from "./model.ts";

/** The patch that a brief gives its reviewer to read, wherever it is kept. */
export function patchOf(brief) {
  return [dataOf(brief), ...patchFilesIn(brief).map((file) => readFileSync(file, "utf8"))].join("");
}

/** The patch that a message holds itself. */
export function dataOf(message) {
  return /^(DATA-\w+)\n([\s\S]*?)^\1$/m.exec(message)?.[2] ?? "";
}

/** The first word of each line that the next round's patch would add, as in `+word`. */
export async function nextAdded(rig, ...args) {
  return patchOf(await rig.ok("review", "--dry-run", ...args)).match(/^\+\w+/gm) ?? [];
}
