// Reading a checkout from inside the sandbox, where a file may be denied, and while its author may be deleting one.
import { type Dirent, readdirSync, realpathSync } from "node:fs";
import { errorCodeOf, readStart } from "../base/files.ts";
import { decodeName, encodeName } from "../git/names.ts";

const OUT_OF_REACH = ["EACCES", "EPERM", "ENOENT", "ENOTDIR", "EISDIR", "ELOOP"];

/** The action's result, or undefined if its file is denied or gone. */
export function ifInReach<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (OUT_OF_REACH.includes(errorCodeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** The path as the file system takes it, also if it is not UTF-8. */
export function onDisk(path: string): string | Buffer {
  return path.isWellFormed() ? path : encodeName(path);
}

export function entriesOf(folder: string): Map<string, Dirent> | undefined {
  const entries = ifInReach(() => readdirSync(onDisk(folder), { withFileTypes: true, encoding: "latin1" }));
  return entries && new Map(entries.map((entry) => [decodeName(entry.name), entry]));
}

/** Reads a file's first two bytes. A denied file has none. */
export function startOf(file: string): Buffer {
  return ifInReach(() => readStart(realpathSync(onDisk(file), "buffer"), 2)) ?? Buffer.alloc(0);
}
