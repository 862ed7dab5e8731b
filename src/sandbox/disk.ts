// Reads a checkout from inside the sandbox, where a file may be denied, or the author may be deleting it meanwhile.
import { type Dirent, readdirSync, realpathSync } from "node:fs";
import { errorCodeOf, readStart } from "../base/files.ts";
import { decodeName, encodeName } from "../git/names.ts";

const OUT_OF_REACH = ["EACCES", "EPERM", "ENOENT", "ENOTDIR", "EISDIR", "ELOOP"];

/** Runs the action and returns its result, or undefined if the file that it uses is denied or gone. */
export function ifInReach<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (OUT_OF_REACH.includes(errorCodeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** Converts a path to the form that the file system takes, even if the path is not valid UTF-8. */
export function onDisk(path: string): string | Buffer {
  return path.isWellFormed() ? path : encodeName(path);
}

export function entriesOf(folder: string): Map<string, Dirent> | undefined {
  const entries = ifInReach(() => readdirSync(onDisk(folder), { withFileTypes: true, encoding: "latin1" }));
  return entries && new Map(entries.map((entry) => [decodeName(entry.name), entry]));
}

/** Reads a file's first two bytes. Returns an empty buffer if the file is denied or gone. */
export function startOf(file: string): Buffer {
  return ifInReach(() => readStart(realpathSync(onDisk(file), "buffer"), 2)) ?? Buffer.alloc(0);
}
