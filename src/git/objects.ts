import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { listFolder, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/files.ts";
import { encodeName } from "./names.ts";
import { git, type Repository, readGit, withObjects } from "./run.ts";

export interface FileStart {
  size: number;
  /** Its first bytes, or all of them. */
  start: Buffer;
}

export interface Blob extends FileStart {
  id: string;
  /** In all of it, not only in its start. */
  lines: number;
}

const LF = 0x0a;

/** Reads blobs by id or as `COMMIT:PATH`, and holds at most `most` bytes of each. One that is missing is left out. */
export async function readBlobs(repository: Repository, names: string[], most: number): Promise<Map<string, Blob>> {
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name));
  if (asked.length === 0) return new Map();
  const stdin = encodeName(`${asked.join("\n")}\n`);
  const blobs = await readGit(repository, ["cat-file", "--batch"], { stdin }, (stdout) => readBatch(stdout, most));
  return new Map(asked.flatMap((name, index) => (blobs[index] ? [[name, blobs[index]] as const] : [])));
}

/**
 * Copies objects into a folder that `withObjects` can name. Git drafts a pack in its own object folder and then renames
 * it, which fails across file systems. So the target stands in as that folder, and the repository's is only borrowed.
 */
export async function packObjects(repository: Repository, ids: string[], folder: string): Promise<void> {
  const packs = join(folder, "pack");
  mkdirSync(packs, { recursive: true, mode: PRIVATE_FOLDER });
  if (ids.length === 0) return;
  const stdin = `${[...new Set(ids)].join("\n")}\n`;
  const own = (await git(repository, ["rev-parse", "--path-format=absolute", "--git-path", "objects"])).slice(0, -1);
  const args = ["pack-objects", "--quiet", "--window=0", join(packs, "pack")];
  await git(withObjects(repository, [own]), args, { stdin, env: { GIT_OBJECT_DIRECTORY: folder } });
  for (const name of listFolder(packs)) chmodSync(join(packs, name), PRIVATE_FILE);
}

export function countLineEnds(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) count++;
  return count;
}

/** For each name, git prints a header line and, if there is such an object, its bytes and a line end. */
async function readBatch(stdout: ReadableStream<Uint8Array>, most: number): Promise<(Blob | undefined)[]> {
  const blobs: (Blob | undefined)[] = [];
  let header = "";
  let reading: { blob: Blob; done: number } | undefined;
  for await (const chunk of stdout) {
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    while (rest.length > 0) {
      if (reading) {
        const { blob, done } = reading;
        const body = rest.subarray(0, blob.size - done);
        if (done < blob.start.length) body.copy(blob.start, done);
        const endsInText = body.length > 0 && done + body.length === blob.size && body.at(-1) !== LF;
        blob.lines += countLineEnds(body) + Number(endsInText);
        reading = rest.length > body.length ? undefined : { blob, done: done + body.length };
        rest = rest.subarray(body.length + 1);
        continue;
      }
      const end = rest.indexOf(LF);
      header += rest.toString("latin1", 0, end < 0 ? rest.length : end);
      if (end < 0) break;
      rest = rest.subarray(end + 1);
      const [, id, type, size] = /^(\w+) (blob|tree|commit|tag) (\d+)$/.exec(header) ?? [];
      header = "";
      const blob = id && { id, size: Number(size), start: Buffer.alloc(Math.min(Number(size), most)), lines: 0 };
      reading = blob ? { blob, done: 0 } : undefined;
      blobs.push(type === "blob" ? reading?.blob : undefined);
    }
  }
  return blobs;
}
