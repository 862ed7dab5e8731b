// Text in UTF-16 or UTF-32, as Windows tools save it. Git takes it for binary, and its raw patch cannot be read.
import { readBlobs } from "../../git/objects.ts";
import type { BlobPair, ScratchRepository } from "../../git/scratch.ts";

/** As much as git looks at to tell binary from text. */
export const SNIFFED_BYTES = 8000;

/** The mark of UTF-32LE starts like that of UTF-16LE, so it is tried first. */
const ENCODINGS = ["utf-32le", "utf-32be", "utf-16le", "utf-16be"] as const;
type Encoding = (typeof ENCODINGS)[number];

const BYTE_ORDER_MARK = "\ufeff";
const PLAIN_CHARACTERS = /[\t\n\r -~]/g;

/** `start` is a file's first bytes. With no byte order mark, nine tenths of its characters must be plain ASCII. */
export function wideEncodingOf(start: Buffer): Encoding | undefined {
  if (!start.includes(0)) return undefined;
  return ENCODINGS.find((encoding) => {
    const text = decode(start, encoding);
    return text.startsWith(BYTE_ORDER_MARK) || text.replace(PLAIN_CHARACTERS, "").length * 10 < text.length;
  });
}

/** The same pairs, with each wide blob in UTF-8. Its first line names the encoding, so that a change of that shows. */
export async function inUtf8(scratch: ScratchRepository, pairs: BlobPair[]): Promise<BlobPair[]> {
  const ids = pairs.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const starts = await readBlobs(scratch.repository, ids, SNIFFED_BYTES);
  const encodings = new Map(starts.values().map(({ id, start }) => [id, wideEncodingOf(start)]));
  const wideIds = ids.filter((id) => encodings.get(id));
  const wide = [...(await readBlobs(scratch.repository, wideIds, Number.POSITIVE_INFINITY)).values()];
  const texts = wide.map(({ id, start: bytes }) => {
    const encoding = encodings.get(id) ?? "utf-16le";
    return Buffer.from(`[${encoding}] ${decode(bytes, encoding).replace(/^\ufeff/, "")}`);
  });
  const stored = await scratch.storeUnconverted(texts);
  const converted = new Map(wide.map(({ id }, index) => [id, stored[index]]));
  const shown = (id: string | undefined): string | undefined => converted.get(id ?? "") ?? id;
  return pairs.map(({ before, after }) => ({ before: shown(before), after: shown(after) }));
}

/** It keeps the byte order mark. `TextDecoder` knows no UTF-32. */
function decode(bytes: Buffer, encoding: Encoding): string {
  if (encoding === "utf-16le" || encoding === "utf-16be") {
    return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  }
  let text = "";
  for (let at = 0; at + 4 <= bytes.length; at += 4) {
    const point = encoding === "utf-32le" ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
    text += String.fromCodePoint(point <= 0x10ffff ? point : 0xfffd);
  }
  return text;
}
