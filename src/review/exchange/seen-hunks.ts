// Works out which hunks reached the model. A hunk counts as seen if its changed lines arrived in order, between the
// lines that surround them. They may arrive as a patch or, if the hunk removes nothing, as the text of the file itself.
import { posix } from "node:path";
import { quoteName } from "../../git/names.ts";
import type { Received } from "../../reviewer/index.ts";
import type { Hunk } from "../core/reading.ts";

/** One line that the model received. */
interface Row {
  /** The line as it was received, and its possible forms without a leading line number. */
  readings: string[];
  source: Received;
  /** The `+++` or `---` line (`file`) and the `@@` line (`header`) of the patch that contains this line. */
  file?: string;
  header?: string;
}

/** The lines to look for in a command's output, if the model was shown a hunk as a patch or as the file itself. */
interface Pattern {
  hunk: Hunk;
  form: "patch" | "file";
  lines: string[];
  /** The index of the longest line, which is used to look the pattern up. */
  anchor: number;
}

/** Matches a leading line number as `cat -n`, `nl`, `grep -n` and Claude Code's Read tool print it. */
const LINE_NUMBER = /^(?:[^\s:]+[:-](?=\d+[:-]))? *\d+(?:\t|→|[:|-]| \||$)/;
/** Matches a command that does not name the files that it prints. */
const UNNAMED_FILES = /\*|\$\(|`|\b(xargs|find|ls-files|rg)\b|\bgrep -\w*r/;

/** Returns the ids of the hunks that the model saw. `hunks` must not contain two views of the same change. */
export function seenHunks(hunks: Hunk[], received: Received[]): string[] {
  const rows = received.flatMap(rowsOf);
  const patterns = hunks.flatMap(patternsOf);
  const positions = new Map<string, number[]>(patterns.map(({ lines, anchor }) => [lines[anchor] ?? "", []]));
  for (const [index, { readings }] of rows.entries()) {
    for (const reading of readings) positions.get(reading)?.push(index);
  }

  const seen = new Set<string>();
  for (const alike of Map.groupBy(patterns, ({ form, lines }) => `${form}\n${lines.join("\n")}`).values()) {
    const [{ lines, anchor }] = alike as [Pattern];
    const starts = (positions.get(lines[anchor] ?? "") ?? []).map((position) => position - anchor);
    const matches = starts
      .filter((start) => lines.every((line, offset) => rows[start + offset]?.readings.includes(line)))
      .flatMap((start) => rows[start] ?? []);
    for (const pattern of alike) if (isInItsPlace(pattern, alike, matches)) seen.add(pattern.hunk.id);
  }
  return [...seen];
}

/**
 * Checks that the matches show this particular hunk. The same lines may occur in several places, and seeing them in one
 * place does not count for the others.
 */
function isInItsPlace({ hunk, form }: Pattern, alike: Pattern[], matches: Row[]): boolean {
  const inSameFile = alike.filter((other) => other.hunk.path === hunk.path).length;
  const isOnlyFile = inSameFile === alike.length;
  if (form === "patch") {
    return matches.some(({ file, header }) => {
      const isItsFile = file === undefined ? isOnlyFile : namesFile(file, hunk.path);
      return isItsFile && (inSameFile === 1 || header === hunk.header);
    });
  }
  const ofItsFile = matches.filter(
    ({ source: { command } }) => mentions(command, hunk.path) || (isOnlyFile && UNNAMED_FILES.test(command)),
  );
  return Map.groupBy(ofItsFile, ({ source }) => source)
    .values()
    .some((inOneOutput) => inOneOutput.length >= inSameFile);
}

function patternsOf(hunk: Hunk): Pattern[] {
  const all = hunk.body.split("\n").filter((line) => !line.startsWith("\\"));
  const isChanged = (line: string): boolean => !line.startsWith(" ");
  const isFilled = (line: string): boolean => line.trim() !== "";
  const [first, last] = [all.findIndex(isChanged), all.findLastIndex(isChanged)];
  // The nearest non-blank line on each side identifies the hunk's position.
  const above = all.slice(0, first).findLastIndex(isFilled);
  const below = all.findIndex((line, index) => index > last && isFilled(line));
  const shown = all.slice(above < 0 ? first : above, (below < 0 ? last : below) + 1);

  const pattern = (form: Pattern["form"], raw: string[]): Pattern => {
    const lines = raw.map(comparable);
    const anchor = lines.reduce((best, line, index) => (line.length > (lines[best]?.length ?? 0) ? index : best), 0);
    return { hunk, form, lines, anchor };
  };
  const removes = shown.some((line) => line.startsWith("-"));
  const asFile = removes
    ? []
    : [
        pattern(
          "file",
          shown.map((line) => line.slice(1)),
        ),
      ];
  return [pattern("patch", shown), ...asFile];
}

function rowsOf(source: Received): Row[] {
  const rows: Row[] = [];
  let file: string | undefined;
  let header: string | undefined;
  let previous = "";
  for (const raw of source.output.replace(/\n$/, "").split("\n")) {
    const line = comparable(raw);
    const number = LINE_NUMBER.exec(line)?.[0];
    const bare = line.slice(number?.length ?? 0);
    if (bare.startsWith("\\ No newline")) continue;
    if (bare.startsWith("+++ ") && previous.startsWith("--- ")) file = bare === "+++ /dev/null" ? previous : bare;
    else if (bare.startsWith("@@ ")) header = fullHeader(bare);
    else if (/\d+ (tokens|chars|bytes) truncated/.test(line)) file = header = undefined;
    const readings =
      number === undefined ? [line] : [line, bare, ...(/[:|]$/.test(number) ? [bare.replace(/^ /, "")] : [])];
    rows.push({ readings: [...new Set(readings)], source, file, header });
    previous = bare;
  }
  return rows;
}

/**
 * Normalises a line by removing what a tool may have dropped or added on the way: ANSI codes, control characters and
 * trailing whitespace. Indentation is kept.
 */
function comparable(line: string): string {
  return Bun.stripANSI(line)
    .replace(/(?!\t)[\p{Cc}\u2400-\u2421\ufeff]/gu, "")
    .trimEnd();
}

/** Rewrites a hunk header with both of its line counts, because git leaves out a count of 1. */
function fullHeader(line: string): string {
  const [, oldStart, oldCount = "1", newStart, newCount = "1"] =
    /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(line) ?? [];
  return `@@ -${oldStart},${oldCount} +${newStart},${newCount} @@`;
}

/** Checks whether a `+++` or `---` line names this path, whatever prefix and quoting the user's git applies. */
function namesFile(fileLine: string, path: string): boolean {
  const name = fileLine.slice(4).replace(/^"|"$/g, "");
  const ours = quoteName(path.replace(/^\//, "")).replace(/^"|"$/g, "");
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8)}`).join("");
  return [ours, ours.replace(/[^\0-\x7f]/gu, octal)].some(
    (each) => name === each || name.replace(/^\w\//, "") === each,
  );
}

/**
 * Checks whether a command names this file. The command may run in the file's folder, so it may name the folder and the
 * file separately. A plan's path is absolute, and its file name alone is enough.
 */
function mentions(command: string, path: string): boolean {
  const isNamePart = (character: string): boolean => /[\w.-]/.test(character);
  const named = (name: string): boolean =>
    command
      .split(name)
      .some(
        (after, index, parts) =>
          index > 0 && !isNamePart(parts[index - 1]?.at(-1) ?? "") && !isNamePart(after.charAt(0)),
      );
  return named(path) || (named(posix.basename(path)) && (path.startsWith("/") || named(posix.dirname(path))));
}
