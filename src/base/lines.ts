// Reads a file of any size line by line, in bounded memory.
import { closeSync, openSync, readSync } from "node:fs";

const CHUNK = 1 << 18;
const LF = 0x0a;
/** Holds the longest message with every character escaped. Of a longer line, only the start is read. */
const LONGEST_LINE = 12_000_000;
const START_OF_LONG_LINE = 1024;

export interface Line {
  bytes: Buffer;
  /** The offset of the next line. */
  end: number;
}

/** The whole lines between two offsets. A last line that is still being written is left for the next call. */
export function* linesForwards(file: string, start: number, end: number): Generator<Line> {
  using reader = new ChunkReader(file);
  let lineStart = start;
  for (let offset = start; offset < end; offset += CHUNK) {
    const chunk = reader.readChunk(offset, Math.min(end, offset + CHUNK));
    for (let cut = chunk.indexOf(LF); cut >= 0; cut = chunk.indexOf(LF, cut + 1)) {
      yield reader.lineBetween(lineStart, offset + cut);
      lineStart = offset + cut + 1;
    }
  }
}

/** The lines before an offset, last first, read only as far as they are asked for. */
export function* linesBackwards(file: string, end: number): Generator<Line> {
  using reader = new ChunkReader(file);
  let lineEnd = end;
  for (let offset = end; offset > 0; offset -= CHUNK) {
    const start = Math.max(0, offset - CHUNK);
    const chunk = reader.readChunk(start, offset);
    for (let cut = chunk.lastIndexOf(LF); cut >= 0; cut = chunk.subarray(0, cut).lastIndexOf(LF)) {
      yield reader.lineBetween(start + cut + 1, lineEnd);
      lineEnd = start + cut;
    }
  }
  yield reader.lineBetween(0, lineEnd);
}

/** Uses one buffer over and over, so a line's bytes hold only until the next line is asked for. */
class ChunkReader implements Disposable {
  readonly #descriptor: number;
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  #start = 0;
  #end = 0;

  constructor(file: string) {
    this.#descriptor = openSync(file, "r");
  }

  readChunk(start: number, end: number): Buffer {
    const length = readSync(this.#descriptor, this.#buffer, 0, end - start, start);
    this.#start = start;
    this.#end = start + length;
    return this.#buffer.subarray(0, length);
  }

  lineBetween(start: number, end: number): Line {
    if (start >= this.#start && end <= this.#end) {
      return { bytes: this.#buffer.subarray(start - this.#start, end - this.#start), end: end + 1 };
    }
    const bytes = Buffer.allocUnsafe(end - start > LONGEST_LINE ? START_OF_LONG_LINE : end - start);
    const length = readSync(this.#descriptor, bytes, 0, bytes.length, start);
    return { bytes: bytes.subarray(0, length), end: end + 1 };
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }
}
