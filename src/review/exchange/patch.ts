// Builds the part of a message that presents the change: its hunks, marked as data, and facts that they do not show.
import { toJson } from "../../base/json.ts";
import { count, fill, listSome, shorten, showControls } from "../../base/text.ts";
import { quoteName } from "../../git/names.ts";
import { modeOf, PLAIN } from "../../git/versions.ts";
import DATA from "../briefs/data.md" with { type: "text" };
import PATCH from "../briefs/patch.md" with { type: "text" };
import { type Hunk, hunksSince, type RequiredHunks } from "../core/reading.ts";
import type { Loop, RoundPlan } from "../core/records.ts";
import type { FilePatch } from "../diff/hunks.ts";

export interface PatchInput {
  /** The loop that the round continues. */
  loop?: Loop;
  round: RoundPlan;
  patches: FilePatch[];
  reading: RequiredHunks;
  /** Whether to also show the hunks that the reviewer has seen before. */
  showsAll: boolean;
  folder: string;
  /** The new commits that a rebase added to the base and that touch the change's files. */
  baseCommits: string[];
}

/** A patch file in the round's folder. */
export interface Page {
  name: string;
  text: string;
}

/** By default, Codex cuts the middle out of a command's output beyond about 40 KB. */
const PAGE_BYTES = 36_000;
/** This limit allows for 64 KB of git's patch, plus the headers that are added when its hunks are split. */
const BRIEF_PATCH_BYTES = 66_500;
/**
 * A compaction during a turn truncates a message at 80,000 bytes, and the reviewer's program adds a few bytes itself.
 */
const MESSAGE_BYTES = 79_000;
const MOST_NAMED_AS_SEEN = 20;

/**
 * Splits hunks into batches, the first of which fits in one message with `text`. The first batch is empty if there is
 * no room for the first hunk.
 */
export function batchesBeside(text: string, hunks: Hunk[], most = MESSAGE_BYTES): Hunk[][] {
  const room = Math.min(most, MESSAGE_BYTES - Buffer.byteLength(text + DATA));
  const batches = inBatches(hunks, room);
  return Buffer.byteLength(toPatch(batches[0] ?? [])) > room ? [[], ...batches] : batches;
}

/**
 * Encloses the hunks between two marker lines that identify them as data. No line of the patch can equal the marker:
 * each starts with a diff prefix, and the round's random id is generated after the files are read.
 */
export function asData(hunks: Hunk[], round: string): string {
  return hunks.length > 0 ? fill(DATA, { mark: `DATA-${round}`, patch: toPatch(hunks) }) : "";
}

/**
 * Puts as much of the patch as fits into the brief that `around` builds. `isKnown` is true if the reviewer has received
 * an earlier brief.
 */
export function withPatch(
  input: PatchInput,
  isKnown: boolean,
  around: (patch: string) => string,
): { text: string; shown: string[]; pages: Page[] } {
  const { loop, round, reading, folder } = input;
  const whole = reading.files.flatMap((file) => file.whole);
  const since = input.showsAll ? undefined : hunksSince(reading);
  const hunks = since ?? whole;
  const { start } = round.subject;
  const facts = {
    newBase: loop?.record && loop.record.subject.start !== start ? start?.slice(0, 12) : undefined,
    baseCommits: input.baseCommits.map((commit) => `- ${shorten(commit, 120)}`).join("\n"),
    files: describeFiles(input, hunks, isKnown),
    [hunks.length > 0 ? "since" : "unchanged"]: since && `${folder}/whole-*.patch`,
  };
  const brief = (shown: Hunk[], pages: Page[]): string => {
    const rest = pages.map(({ name }) => `- ${folder}/${name}`).join("\n");
    return around(fill(PATCH, { ...facts, data: asData(shown, round.id), rest }));
  };
  const [shown = []] = batchesBeside(brief([], toPages("rest", hunks)), hunks, BRIEF_PATCH_BYTES);
  const rest = toPages("rest", hunks.slice(shown.length));
  return { text: brief(shown, rest), shown: shown.map(({ id }) => id), pages: [...toPages("whole", whole), ...rest] };
}

/**
 * Splits hunks into patch files. The `whole` pages contain the whole change, and the `rest` pages contain the required
 * hunks that did not fit in the brief.
 */
function toPages(kind: "whole" | "rest", hunks: Hunk[]): Page[] {
  return inBatches(hunks, PAGE_BYTES).map((batch, index) => ({
    name: `${kind}-${String(index + 1).padStart(3, "0")}.patch`,
    text: toPatch(batch),
  }));
}

/** Splits hunks into batches whose patch has at most this many bytes. A larger hunk gets a batch of its own. */
function inBatches(hunks: Hunk[], bytes: number): Hunk[][] {
  const batches: Hunk[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const [index, hunk] of hunks.entries()) {
    size += Buffer.byteLength(printHunk(hunk, hunks[index - 1]));
    if (size > bytes) {
      batches.push([]);
      size = Buffer.byteLength(printHunk(hunk));
    }
    batches.at(-1)?.push(hunk);
  }
  return batches;
}

export function toPatch(hunks: Hunk[]): string {
  return hunks.map((hunk, index) => printHunk(hunk, hunks[index - 1])).join("");
}

function printHunk({ path, header, body }: Hunk, previous?: Hunk): string {
  const [before, after] = ["a", "b"].map((side) => quoteName(`${side}/${path.replace(/^\//, "")}`));
  const fileHeader = previous?.path === path ? "" : `--- ${before}\n+++ ${after}\n`;
  return showControls(`${fileHeader}${header}\n${body}\n`);
}

/**
 * Lists every rename, deletion and mode change, because hunks do not show them. Files that moved together share a line.
 */
function describeFiles({ patches, loop }: PatchInput, hunks: Hunk[], isKnown: boolean): string {
  const earlier = loop?.record?.subject.changes ?? [];
  const told = new Set(isKnown ? earlier.map(({ path, patchId }) => `${patchId} ${path}`) : []);
  const present = new Set(patches.flatMap(({ path, renamedFrom }) => [path, renamedFrom]));
  const inPatch = new Set(hunks.map(({ path }) => path));
  const untold = patches.filter(({ path, patchId }) => !told.has(`${patchId} ${path}`));
  const moves = Map.groupBy(untold, (patch) => describeMove(patch) ?? patch);
  const lines = [...moves].flatMap(([move, files]) =>
    files.length > 1 ? `${count(files.length, "file")} moved, unchanged, ${move}` : files.flatMap(describeFile),
  );
  const seen = isKnown ? [] : patches.filter(({ path, hunks: own }) => own.length > 0 && !inPatch.has(path));
  const names = listSome(
    seen.map(({ path }) => toJson(path)),
    MOST_NAMED_AS_SEEN,
  );
  return [
    ...lines,
    ...earlier.filter(({ path }) => !present.has(path)).map(({ path }) => `${toJson(path)}: no longer part of it`),
    ...(names ? [`${names}: part of it, and seen before`] : []),
  ]
    .map((line) => `- ${line}`)
    .join("\n");
}

/**
 * Describes the move of a file that kept its name, content and mode. The text names the old and the new folder, without
 * the trailing path segments that they share.
 */
function describeMove({ path, renamedFrom, before, after }: FilePatch): string | undefined {
  if (!renamedFrom || before !== after) return undefined;
  const [from, to] = [renamedFrom.split("/"), path.split("/")];
  if (from.at(-1) !== to.at(-1)) return undefined;
  while (from.length > 0 && from.at(-1) === to.at(-1)) for (const parts of [from, to]) parts.pop();
  return `from ${toJson(`${from.join("/") || "."}/`)} to ${toJson(`${to.join("/") || "."}/`)}`;
}

function describeFile({ path, before, after, renamedFrom, lines, hunks }: FilePatch): string[] {
  const [oldMode, newMode] = [before && modeOf(before), after && modeOf(after)];
  const facts = [
    !before && lines === 0 && "new, and empty",
    !after && "deleted",
    renamedFrom && `renamed from ${toJson(renamedFrom)}`,
    oldMode && newMode && oldMode !== newMode && `mode ${oldMode} to ${newMode}`,
    !oldMode && newMode !== PLAIN && `mode ${newMode}`,
    lines > 0 && hunks.length === 0 && `${count(lines, "line")}, not shown`,
  ].filter(Boolean);
  return facts.length > 0 ? [`${toJson(path)}: ${facts.join(", ")}`] : [];
}
