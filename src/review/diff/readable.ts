// Converts content that a reviewer could not read before it is compared. This applies to UTF-16 text, which git treats
// as binary, and to a notebook's plots, whose base64 would fill the reviewer's context.
import { parseJson } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import { type FileStart, readBlobs } from "../../git/objects.ts";
import type { BlobPair, ScratchRepository } from "../../git/scratch.ts";

type FileBlobs = BlobPair & { path: string; isWide?: boolean };

/**
 * Maps each encoding to the byte order marks that identify it. The patterns also match the marks of UTF-32, so that
 * UTF-32 text is not skipped.
 */
const WIDE_ENCODINGS = { "utf-16le": /^fffe/, "utf-16be": /^(0000)?feff/ };
export const MARK_BYTES = 4;

/** Matches a bracket or a JSON string, including the following colon if the string is a key. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]/g;
/** Matches the path of keys to an output whose type a notebook stores as base64. */
const BINARY_OUTPUT = /^\["cells",null,"outputs",null,"data","(image\/(?!svg)[^"]+|application\/pdf)"(,null)?\]$/;
const BASE64 = /^"[A-Za-z0-9+/=]{64}[A-Za-z0-9+/=\\]*"$/;

export function isNotebook(path: string): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

export function isWide(content: Pick<FileStart, "start"> | undefined): boolean {
  return content !== undefined && wideEncodingOf(content.start) !== undefined;
}

export function encodingOf(content: Buffer): keyof typeof WIDE_ENCODINGS | "utf-8" {
  return wideEncodingOf(content) ?? "utf-8";
}

function wideEncodingOf(start: Buffer): keyof typeof WIDE_ENCODINGS | undefined {
  const mark = start.toString("hex", 0, MARK_BYTES);
  return (["utf-16le", "utf-16be"] as const).find((encoding) => WIDE_ENCODINGS[encoding].test(mark));
}

/** Returns the same files, with their blobs replaced by the readable versions that the reviewer is shown. */
export async function asReadable(scratch: ScratchRepository, files: FileBlobs[]): Promise<FileBlobs[]> {
  const decoded = await convertBlobs(scratch, idsOf(files.filter((file) => file.isWide)), inUtf8);
  const texts = files.map(decoded);
  const shortened = await convertBlobs(scratch, idsOf(texts.filter(({ path }) => isNotebook(path))), withoutBase64);
  return texts.map((file) => (isNotebook(file.path) ? shortened(file) : file));
}

function idsOf(files: BlobPair[]): string[] {
  return files.flatMap(({ before, after }) => [before, after]).filter((id) => id !== undefined);
}

/** Converts and stores each blob. Returns a function that replaces a file's blobs with the converted ones. */
async function convertBlobs(
  scratch: ScratchRepository,
  ids: string[],
  convert: (content: Buffer) => Buffer,
): Promise<(file: FileBlobs) => FileBlobs> {
  const blobs = [...(await readBlobs(scratch.repository, ids, Number.POSITIVE_INFINITY)).values()];
  const stored = await scratch.storeUnconverted(blobs.map(({ start }) => convert(start)));
  const converted = new Map<string | undefined, string | undefined>(blobs.map(({ id }, index) => [id, stored[index]]));
  return ({ path, before, after }) => ({
    path,
    before: converted.get(before) ?? before,
    after: converted.get(after) ?? after,
  });
}

/**
 * Converts UTF-16 text to UTF-8. The first line of the result names the original encoding, so that a change of encoding
 * alone still shows in the patch.
 */
function inUtf8(text: Buffer): Buffer {
  const encoding = wideEncodingOf(text);
  return encoding ? Buffer.from(`[${encoding}] ${new TextDecoder(encoding).decode(text)}`) : text;
}

/**
 * Replaces each base64 output of a notebook with its size and digest. The lines stay in place, so the patch shows a
 * difference wherever the real bytes differ.
 */
function withoutBase64(notebook: Buffer): Buffer {
  // Decoding and encoding as Latin-1 preserves every byte.
  const text = notebook.toString("latin1");
  if (parseJson(notebook.toString().replace(/^\ufeff/, "")) === undefined) return notebook;
  const keys: (string | null)[] = [];
  const shown = text.replace(TOKEN, (token: string, string?: string, colon?: string) => {
    if (string === undefined) {
      if ("[{".includes(token)) keys.push(null);
      else keys.pop();
    } else if (colon) keys[keys.length - 1] = string.slice(1, -1);
    else if (BASE64.test(string) && BINARY_OUTPUT.test(JSON.stringify(keys)))
      return `[${string.length - 2} bytes of base64, digest ${checksum(string)}]`;
    return token;
  });
  return Buffer.from(shown, "latin1");
}
