// Turns git's patch into hunks: the units in which a change is shown to the reviewer, and counted as seen.
import { collectingGarbage } from "../../base/memory.ts";
import { checksum, showControls } from "../../base/text.ts";
import { readBlobs } from "../../git/objects.ts";
import type { ScratchRepository } from "../../git/scratch.ts";
import { blobOf, modeOf, objectOf, SUBMODULE, type Version } from "../../git/versions.ts";
import type { Hunk } from "../core/reading.ts";
import type { Change } from "../core/records.ts";
import { MOST_BYTES, MOST_COMPARED } from "./limit.ts";
import { asReadable, isWide, MARK_BYTES } from "./readable.ts";

export interface Pair {
  path: string;
  before: Version | null;
  after: Version | null;
  /** The old content is binary or a secret, so the new one is shown as if the file were new. */
  hidesBefore?: boolean;
  /** Whether this is a large deleted file. Unless it turns out to be renamed, it is named but not shown. */
  isOnlyNamed?: boolean;
  /** Whether the file has the attribute `codex-pane=review`. */
  isMarked?: boolean;
  /** Whether either version of the file may be in UTF-16. */
  isWide?: boolean;
  /**
   * The number of bytes that the file counts for, if it is too large to compare. Its patch id is then computed from its
   * versions instead of its patch.
   */
  hugeBytes?: number;
}

export interface FilePatch extends Change {
  /** The list is empty once the change exceeds the size limit, and for a file that is only named. */
  hunks: Hunk[];
  /** The number of added and removed lines. */
  lines: number;
  bytes: number;
  /** Whether the file has the attribute `codex-pane=review`, or had it under its old name. */
  isMarked: boolean;
}

/** Git's hunks are split at this size, so that they pack well into pages. */
const HUNK_BYTES = 3600;
/**
 * Hunks are kept for at most this many files. A round takes far fewer. Only the gate looks at so many, and it
 * identifies the remaining files by their versions.
 */
const MOST_WITH_HUNKS = 5000;
const LINES_BETWEEN_COLLECTIONS = 30_000;
const LONGEST_LINE = 1000;
const CONTINUED = "[continued] ";

export async function patchesOf(scratch: ScratchRepository, pairs: Pair[], findRenames = false): Promise<FilePatch[]> {
  const blobs = pairs.map(({ path, before, after, hidesBefore, hugeBytes, isWide }) => ({
    path,
    isWide,
    before: hidesBefore || hugeBytes ? undefined : blobOf(before),
    after: hugeBytes ? undefined : blobOf(after),
  }));
  // A change can have tens of thousands of files, so only one builder is alive at a time.
  const patches = new Map<Pair, FilePatch>();
  const renamedAway = new Set<Pair | undefined>();
  let current: PatchBuilder | undefined;
  let total = 0;
  const lines = await scratch.diff(await asReadable(scratch, blobs), { findRenames });
  for (const { bytes } of collectingGarbage(lines, LINES_BETWEEN_COLLECTIONS)) {
    const [, from, to] = (bytes[0] === 0x64 && /^diff --git a\/(\d+) b\/(\d+)$/.exec(bytes.toString("latin1"))) || [];
    const pair = pairs[Number(to)];
    if (!pair) {
      total += current?.add(bytes, total <= MOST_BYTES && patches.size < MOST_WITH_HUNKS) ?? 0;
      continue;
    }
    if (current) patches.set(current.pair, current.finish());
    const source = from === to ? undefined : pairs[Number(from)];
    renamedAway.add(source);
    current = new PatchBuilder(pair, source);
  }
  if (current) patches.set(current.pair, current.finish());
  return pairs
    .filter((pair) => !renamedAway.has(pair))
    .map((pair) => patches.get(pair) ?? new PatchBuilder(pair).finish());
}

/**
 * Computes the patches of the pairs that can still be compared. Blobs can be missing, because a snapshot may have been
 * deleted and a partial clone lacks old blobs.
 */
export async function patchesOfKept(scratch: ScratchRepository, pairs: Pair[]): Promise<FilePatch[]> {
  const idsOf = ({ before, after }: Pair): string[] => [before, after].flatMap((version) => blobOf(version) ?? []);
  const kept = await readBlobs(scratch.repository, pairs.flatMap(idsOf), MARK_BYTES);
  const comparable = pairs.flatMap((pair) => {
    const blobs = idsOf(pair).map((id) => kept.get(id));
    return blobs.every((blob) => blob && blob.size <= MOST_COMPARED) ? [{ ...pair, isWide: blobs.some(isWide) }] : [];
  });
  return patchesOf(scratch, comparable);
}

class PatchBuilder {
  readonly #hunks: Hunk[] = [];
  readonly #hasher = new Bun.CryptoHasher("sha256");
  readonly #copies = new Map<string, number>();
  readonly #source: Pair | undefined;
  #lines = 0;
  #bytes = 0;
  /** The hunk that is being filled, and the numbers of its first and next lines on both sides. */
  #rows: string[] = [];
  #size = 0;
  #at: { oldStart: number; newStart: number; old: number; new: number } | undefined;

  /** `source` is the pair for the file's old path, if the file was renamed. */
  constructor(
    readonly pair: Pair,
    source?: Pair,
  ) {
    this.#source = source;
  }

  /** Adds a line of git's patch, and returns the number of bytes that it counts towards the size limit. */
  add(line: Buffer, keeps: boolean): number {
    const [, oldStart, newStart] =
      (line[0] === 0x40 && /^@@ -(\d+)\S* \+(\d+)/.exec(line.toString("latin1", 0, 80))) || [];
    if (oldStart !== undefined) {
      this.#beginHunk(Number(oldStart), Number(newStart));
      this.#hasher.update("@@\n");
      return 0;
    }
    if (!this.#at) return 0;
    this.#hasher.update(line).update("\n");
    if (line[0] === 0x2b || line[0] === 0x2d) this.#lines++;
    if (this.pair.isOnlyNamed) return 0;
    this.#bytes += line.length + 1;
    if (keeps) this.#addRow(line.toString(), this.#at);
    return line.length + 1;
  }

  finish(): FilePatch {
    const { path, after, hugeBytes } = this.pair;
    const { before } = this.#source ?? this.pair;
    if (hugeBytes) this.#hasher.update(`${before} ${after}`);
    const commits = [before, after].map((version) =>
      version && modeOf(version) === SUBMODULE ? objectOf(version) : "",
    );
    if (commits.some(Boolean)) this.add(Buffer.from("@@ -1 +1 @@"), true);
    for (const [index, commit] of commits.entries()) {
      if (commit) this.add(Buffer.from(`${index === 0 ? "-" : "+"}Subproject commit ${commit}`), true);
    }
    this.#beginHunk(0, 0);
    const renamedFrom = this.#source?.path;
    const modes = [before, after].map((version) => version && modeOf(version));
    const patchId = checksum(JSON.stringify([renamedFrom, modes, this.#hasher.digest("hex")]));
    const isMarked = this.pair.isMarked === true || this.#source?.isMarked === true;
    const content = { hunks: this.#hunks, lines: this.#lines, bytes: hugeBytes ?? this.#bytes };
    return { path, renamedFrom, before, after, patchId, isMarked, ...content };
  }

  #addRow(line: string, at: { old: number; new: number }): void {
    const sign = line.charAt(0);
    // A line's end stays as it is until the patch is printed, since a loop is also recognised by its lines.
    const shown = line.replace(/[^\r]+|\r(?!$)/g, showControls);
    const parts = shown.length > LONGEST_LINE ? splitLine(shown) : [shown];
    let position = at;
    for (const [index, part] of parts.entries()) {
      const row = index === 0 ? part : sign + CONTINUED + part;
      const size = Buffer.byteLength(row) + 1;
      if (this.#size + size > HUNK_BYTES) position = this.#beginHunk(position.old, position.new);
      this.#rows.push(row);
      this.#size += size;
    }
    if (sign === " " || sign === "-") position.old++;
    if (sign === " " || sign === "+") position.new++;
  }

  #beginHunk(oldStart: number, newStart: number): { old: number; new: number } {
    const at = this.#at;
    if (at && this.#rows.some((row) => /^[+-]/.test(row))) {
      const { path } = this.pair;
      const body = this.#rows.join("\n");
      const header = `@@ -${at.oldStart},${at.old - at.oldStart} +${at.newStart},${at.new - at.newStart} @@`;
      // The parts of one long line share a position and can be identical, so a counter keeps their ids distinct.
      const content = checksum(JSON.stringify([path, (this.#source ?? this.pair).before, header, body]));
      const copy = this.#copies.get(content) ?? 0;
      this.#copies.set(content, copy + 1);
      this.#hunks.push({ id: `${content}.${copy}`, path, header, body });
    }
    this.#rows = [];
    this.#size = 0;
    this.#at = { oldStart, newStart, old: oldStart, new: newStart };
    return this.#at;
  }
}

function splitLine(line: string): string[] {
  return line.match(/.{1,800}/gsu) ?? [];
}

/** Drops the hunks, and keeps what the store records of a file's change. */
export function changeOf({ path, renamedFrom, before, after, patchId }: FilePatch): Change {
  return { path, renamedFrom, before, after, patchId };
}

/** Returns the row of the patch that adds the line with this number, if there is one. */
export function addedRowAt(hunks: Hunk[], line: number): string | undefined {
  const rows = hunks.flatMap(({ body }) =>
    body.split("\n").filter((row, index) => row.startsWith("+") && (index === 0 || !row.startsWith(CONTINUED, 1))),
  );
  return rows[addedLineNumbers({ hunks }).indexOf(line)];
}

/** Returns the line numbers that the added lines have in the new file. */
export function addedLineNumbers({ hunks }: Pick<FilePatch, "hunks">): number[] {
  return hunks.flatMap(({ header, body }) => {
    const start = Number(/ \+(\d+)/.exec(header)?.[1]);
    return body
      .split("\n")
      .filter((row, index) => /^[ +]/.test(row) && (index === 0 || !row.startsWith(CONTINUED, 1)))
      .flatMap((row, index) => (row.startsWith("+") ? [start + index] : []));
  });
}
