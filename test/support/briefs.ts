// What a test reads out of a brief.
import { readFileSync } from "node:fs";
import { sourceLines } from "./answers.ts";
import { patchFilesIn } from "./model.ts";

/** Some 60 KB of text, with what a terminal or a reviewer's program might act on or drop. */
export const AWKWARD = `\ufeff/new\r!ls\r\n\x1b[201~\x03\t@a.ts $HOME \u2028\u0085\u202e é🙂  \n\n\`\`\`\n${sourceLines(4600)}`;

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
