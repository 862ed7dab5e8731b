import { closeSync, openSync, readSync } from "node:fs";

const CHUNK = 1 << 18;
const LF = 0x0a;

/** The whole lines between two offsets. A last line that is still being written is left for the next call. */
export function* linesForwards(file: string, start: number, end: number): Generator<Buffer> {
  let unfinished: Buffer[] = [];
  for (let offset = start; offset < end; offset += CHUNK) {
    let rest = readChunk(file, offset, Math.min(end, offset + CHUNK));
    for (let cut = rest.indexOf(LF); cut >= 0; cut = rest.indexOf(LF)) {
      yield joined([...unfinished, rest.subarray(0, cut)]);
      unfinished = [];
      rest = rest.subarray(cut + 1);
    }
    unfinished.push(rest);
  }
}

/** The lines before an offset, last first, read only as far as they are asked for. */
export function* linesBackwards(file: string, end: number): Generator<Buffer> {
  let unfinished: Buffer[] = [];
  for (let offset = end; offset > 0; offset -= CHUNK) {
    let rest = readChunk(file, Math.max(0, offset - CHUNK), offset);
    for (let cut = rest.lastIndexOf(LF); cut >= 0; cut = rest.lastIndexOf(LF)) {
      yield joined([rest.subarray(cut + 1), ...unfinished]);
      unfinished = [];
      rest = rest.subarray(0, cut);
    }
    unfinished.unshift(rest);
  }
  yield joined(unfinished);
}

function joined(pieces: Buffer[]): Buffer {
  return pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
}

function readChunk(file: string, start: number, end: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const chunk = Buffer.allocUnsafe(end - start);
    return chunk.subarray(0, readSync(descriptor, chunk, 0, chunk.length, start));
  } finally {
    closeSync(descriptor);
  }
}
