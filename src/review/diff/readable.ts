// What is compared in place of content that a reviewer could not read: text in UTF-16, which git takes for binary, and
// a notebook's plots, whose base64 would fill the reviewer's context.
import { parseJson } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import { type FileStart, readBlobs } from "../../git/objects.ts";
import type { BlobPair, ScratchRepository } from "../../git/scratch.ts";

type FileBlobs = BlobPair & { path: string; isWide?: boolean };

/** Each with the byte order marks that it is known by. Those of UTF-32 are among them, so such text is not skipped. */
const WIDE_ENCODINGS = { "utf-16le": /^fffe/, "utf-16be": /^(0000)?feff/ };
export const MARK_BYTES = 4;

/** A string with the colon that makes it a key, or a bracket. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]/g;
/** The keys that lead to an output whose type a notebook stores as base64. */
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

/** The same files, each with the blobs that are shown for it. */
export async function asReadable(scratch: ScratchRepository, files: FileBlobs[]): Promise<FileBlobs[]> {
  const decoded = await convertBlobs(scratch, idsOf(files.filter((file) => file.isWide)), inUtf8);
  const texts = files.map(decoded);
  const shortened = await convertBlobs(scratch, idsOf(texts.filter(({ path }) => isNotebook(path))), withoutBase64);
  return texts.map((file) => (isNotebook(file.path) ? shortened(file) : file));
}

function idsOf(files: BlobPair[]): string[] {
  return files.flatMap(({ before, after }) => [before, after]).filter((id) => id !== undefined);
}

/** Stores what `convert` makes of each blob, and returns a function that puts those in the place of a file's own. */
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

/** Its first line names the encoding, so that a change of that alone shows. */
function inUtf8(text: Buffer): Buffer {
  const encoding = wideEncodingOf(text);
  return encoding ? Buffer.from(`[${encoding}] ${new TextDecoder(encoding).decode(text)}`) : text;
}

/** The same lines, with each such output as its size and digest. So a patch of them differs wherever the true bytes do. */
function withoutBase64(notebook: Buffer): Buffer {
  // Latin-1 gives every byte back as it was.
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
