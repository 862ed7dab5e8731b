// A notebook's outputs hold plots as base64, which no reviewer can read and which would fill its context.
import { parseJson } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import { readBlobs } from "../../git/objects.ts";
import type { BlobPair, ScratchRepository } from "../../git/scratch.ts";

/** A string with the colon that makes it a key, or a bracket. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[[\]{}]/g;
/** The keys that lead to an output whose type a notebook stores as base64. */
const BINARY_OUTPUT = /^\["cells",null,"outputs",null,"data","(image\/(?!svg)[^"]+|application\/pdf)"(,null)?\]$/;
const BASE64 = /^"[A-Za-z0-9+/=]{64}[A-Za-z0-9+/=\\]*"$/;

export function isNotebook(path: string): boolean {
  return path.toLowerCase().endsWith(".ipynb");
}

/** The same pairs, with the notebooks among them as they are shown. */
export async function withShortOutputs(
  scratch: ScratchRepository,
  pairs: BlobPair[],
  paths: string[],
): Promise<BlobPair[]> {
  const isOne = (_: BlobPair, index: number): boolean => isNotebook(paths[index] ?? "");
  const ids = pairs.filter(isOne).flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const notebooks = [...(await readBlobs(scratch.repository, ids, Number.POSITIVE_INFINITY)).values()];
  const stored = await scratch.storeUnconverted(notebooks.map(({ start }) => withoutBase64(start)));
  const converted = new Map(notebooks.map(({ id }, index) => [id, stored[index]]));
  const shown = (id: string | undefined): string | undefined => converted.get(id ?? "") ?? id;
  return pairs.map((pair, index) =>
    isOne(pair, index) ? { before: shown(pair.before), after: shown(pair.after) } : pair,
  );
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
