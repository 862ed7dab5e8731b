// Reads the reviewer's proof files. A model wrote them, and one of its commands may still be running, so every path is
// treated as hostile: no link is followed, and the size is limited.
import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, readSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { showControls } from "../base/text.ts";
import { entriesOf, ifInReach } from "./disk.ts";

export interface ProofFile {
  /** The path from the checkout's root. */
  path: string;
  base64: string;
  isExecutable: boolean;
}

/** The files of a proof folder, or the reason why none of them can be used. */
export type ProofFolder = { files: ProofFile[] } | { refusal: string };

const MOST_ENTRIES = 200;
const MOST_BYTES = 500_000;
const TOO_LARGE = `the proof folder is over its limit of ${MOST_ENTRIES} files and folders, or ${MOST_BYTES / 1000} KB`;

/**
 * Reads the regular files beneath `folder`, which must be a real path. Only the paths in `owned`, which the work's
 * proofs used before the checkout did, may replace something in the checkout.
 */
export function readProofFolder(folder: string, root: string, owned: string[]): ProofFolder {
  const files: ProofFile[] = [];
  let entries = 0;
  let room = MOST_BYTES;
  for (const path of pathsBeneath(folder, "")) {
    if (++entries > MOST_ENTRIES) return { refusal: TOO_LARGE };
    const file = readRegularFile(join(folder, path), room + 1);
    if (!file) continue;
    room -= file.content.length;
    if (room < 0) return { refusal: TOO_LARGE };
    const named = `the proof file ${JSON.stringify(path.toWellFormed())}`;
    if (!isPlainPath(path)) return { refusal: `${named} has a path that is not allowed` };
    if (!owned.includes(path) && isTaken(root, path))
      return { refusal: `${named} would replace something in the checkout, so it needs a path of its own` };
    files.push({ path, base64: file.content.toString("base64"), isExecutable: file.isExecutable });
  }
  return { files: files.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}

/** Checks that a path stays inside a checkout and outside `.git`, and has no hidden characters. */
export function isPlainPath(path: string): boolean {
  const isReserved = (name: string): boolean => /^(\.{0,2}|\.git[. ]*)$/i.test(name);
  return showControls(path) === path && !/[\n\t\\\p{Cf}]/u.test(path) && !path.split("/").some(isReserved);
}

function* pathsBeneath(folder: string, parent: string): Generator<string> {
  for (const [name, entry] of entriesOf(join(folder, parent)) ?? []) {
    const path = join(parent, name);
    yield path;
    if (entry.isDirectory()) yield* pathsBeneath(folder, path);
  }
}

/** Checks whether the checkout has something at this path, or has a file or a link where the path needs a folder. */
function isTaken(root: string, path: string): boolean {
  const names = path.split("/");
  return names.some((_, index) => {
    const stats = ifInReach(() => lstatSync(join(root, ...names.slice(0, index + 1))));
    return stats !== undefined && (index === names.length - 1 || !stats.isDirectory());
  });
}

/** Reads at most `most` bytes. Returns undefined unless `path` names a regular file, with no link on the way to it. */
export function readRegularFile(path: string, most: number): { content: Buffer; isExecutable: boolean } | undefined {
  return ifInReach(() => {
    if (!lstatSync(path).isFile()) return undefined;
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(descriptor);
      // A folder on the way may have been swapped for a link since it was listed, so ask where the open file really is.
      const location =
        process.platform === "linux"
          ? readlinkSync(`/proc/self/fd/${descriptor}`)
          : lstatSync(path).ino === stats.ino && realpathSync(path);
      if (location !== path || !stats.isFile() || stats.nlink !== 1) return undefined;
      const content = Buffer.alloc(Math.min(stats.size, most));
      return { content: content.subarray(0, readSync(descriptor, content)), isExecutable: (stats.mode & 0o100) !== 0 };
    } finally {
      closeSync(descriptor);
    }
  });
}
