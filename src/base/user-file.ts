// A file of the user's that we add to, and must be able to give back byte for byte.
import { lstatSync, readFileSync, readlinkSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Failure } from "./failure.ts";
import { writeAtomically } from "./files.ts";

export interface UserFile {
  /** Behind any symlink. */
  path: string;
  /** With its BOM. Undefined if there is no file. */
  text?: string;
}

export function readUserFile(name: string): UserFile {
  if (!statSync(name, { throwIfNoEntry: false })) {
    // A link whose target does not exist yet is followed too.
    const isLink = lstatSync(name, { throwIfNoEntry: false })?.isSymbolicLink();
    return { path: isLink ? resolve(dirname(name), readlinkSync(name)) : name };
  }
  const bytes = readFileSync(name);
  try {
    return { path: realpathSync(name), text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes) };
  } catch {
    throw new Failure({ cause: "unreadable-file", name, why: "not-utf-8" });
  }
}

/** Keeps its mode. With no text, the file is removed. */
export function writeUserFile({ path, text: before }: UserFile, text: string | undefined): void {
  if (text === undefined) rmSync(path, { force: true });
  else if (text !== before) writeAtomically(path, text, statSync(path, { throwIfNoEntry: false })?.mode);
}
