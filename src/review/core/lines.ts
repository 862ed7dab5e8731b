// Recognises changed lines after an edit, a move or a formatter. A line is reduced to its sign and its words, as in
// "+const total price count", and is looked for among all the words that a change adds, across line breaks.
import type { Hunk } from "./reading.ts";

interface ChangedFile {
  path: string;
  hunks: Hunk[];
}

/** Checks whether a change has a line that was once in the file at `path`. */
export type HasLine = (path: string, line: string) => boolean;

const SAMPLED_LINES = 8;
const LONGEST_LINE = 100;
/** A line with fewer letters and digits than this could be anywhere by chance. */
const DISTINCTIVE_LENGTH = 8;

/** Reduces a row of a patch to its sign and its words. */
export function reduceLine(row: string): string {
  const words = row.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "";
  return row.charAt(0) + words;
}

export function isDistinctive(line: string): boolean {
  return line.replaceAll(" ", "").length - 1 >= DISTINCTIVE_LENGTH;
}

/** Keeps the first words of a long line, which are enough to recognise it. */
export function shortenLine(line: string): string {
  const end = line.indexOf(" ", LONGEST_LINE);
  return end < 0 ? line : line.slice(0, end);
}

/**
 * Picks the longest lines that the change adds to the file or removes from it. Short lines are used only if there are
 * no distinctive ones.
 */
export function sampleOf(file: ChangedFile): string[] {
  const lines = [...new Set(joinShortLines(changedLinesOf(file)))].sort((a, b) => b.length - a.length);
  const distinctive = lines.filter(isDistinctive);
  return (distinctive.length > 0 ? distinctive : lines).slice(0, SAMPLED_LINES).map(shortenLine);
}

/** Joins short lines that follow each other until they are distinctive, since a formatter may join them too. */
function joinShortLines(lines: string[]): string[] {
  const joined: string[] = [];
  let run: string[] = [];
  for (const line of lines) {
    if (isDistinctive(line) || line.charAt(0) !== run[0]?.charAt(0)) joined.push(...run.splice(0));
    run.push(line);
    const whole = line.charAt(0) + run.map((each) => each.slice(1)).join(" ");
    if (!isDistinctive(whole)) continue;
    joined.push(whole);
    run = [];
  }
  return [...joined, ...run];
}

/**
 * Returns the phrase under which the store indexes a line: its sign and its longest pair of neighbouring words, or its
 * only word. A single word would be shared by too many unrelated changes.
 */
export function keyPhraseOf(line: string): string {
  const words = line.slice(1).split(" ");
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  return line.charAt(0) + pairs.reduce((a, b) => (b.length > a.length ? b : a), words[0] ?? "");
}

/** Lists every phrase that could be the key of one of a file's changed lines, wherever their line breaks now are. */
export function phrasesOf(file: ChangedFile): Set<string> {
  const phrases = new Set<string>();
  const previous = new Map<string, string>();
  for (const line of changedLinesOf(file)) {
    const sign = line.charAt(0);
    for (const word of line.slice(1).split(" ")) {
      phrases.add(sign + word);
      if (previous.has(sign)) phrases.add(`${sign}${previous.get(sign)} ${word}`);
      previous.set(sign, word);
    }
  }
  return phrases;
}

function changedLinesOf({ hunks }: ChangedFile): string[] {
  const rows = hunks.flatMap(({ body }) => body.split("\n")).filter((row) => /^[+-]/.test(row));
  return rows.map(reduceLine).filter((line) => line.length > 1);
}

/**
 * Returns a function that looks for a line in these files. A distinctive line may be in any file. Any other line must
 * appear as a whole line in the same file.
 */
export function lineFinder(files: readonly ChangedFile[]): HasLine {
  let lines: Map<string, string[]> | undefined;
  const texts = new Map<string, string>();
  return (path, line) => {
    lines ??= new Map(files.map((file) => [file.path, changedLinesOf(file)]));
    if (!isDistinctive(line)) return lines.get(path)?.includes(line) === true;
    const all = [...lines.values()];
    const text = texts.getOrInsertComputed(line.charAt(0), (sign) => {
      const withSign = all.flat().filter((each) => each.startsWith(sign));
      return ` ${withSign.map((each) => each.slice(1)).join(" ")} `;
    });
    return text.includes(` ${line.slice(1)} `);
  };
}
