import {
  chmodSync,
  closeSync,
  constants,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { Failure, messageOf } from "./failure.ts";
import { parseJson } from "./json.ts";

/** Enough for the longest message in any script, and for any plan or settings file. */
const LARGEST_TEXT = 4_000_000;

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** A user's file as text; `-` is stdin. Reading stops at the size limit, since the file may have no end. */
export async function readText(path: string): Promise<string> {
  const name = path === "-" ? "stdin" : path;
  const file = path === "-" ? Bun.stdin : Bun.file(path);
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of file.stream()) {
      size += chunk.length;
      if (size > LARGEST_TEXT) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new Failure({ cause: "unreadable-file", name, why: { quote: messageOf(error) } });
  }
  if (size > LARGEST_TEXT) throw new Failure({ cause: "unreadable-file", name, why: "too-large" });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new Failure({ cause: "unreadable-file", name, why: "not-utf-8" });
  }
}

/** A JSON file of our own, or undefined if it is missing or damaged. */
export function readOwnJson(path: string): unknown {
  try {
    return parseJson(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

/** Reads a text file that may be missing or unreadable, in which case it counts as empty. */
export function readOrEmpty(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

/** Resolves every link in the path. Returns undefined if the path leads nowhere. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/** At most this many of a file's first bytes. It follows no link, and waits for no writer of a pipe. */
export function readStart(path: string | Buffer, most: number): Buffer {
  const start = Buffer.alloc(most);
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

export function sizeOf(file: string): number | undefined {
  return statSync(file, { throwIfNoEntry: false })?.size;
}

export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** Whether the path, which may be relative to the folder, is the folder or lies beneath it. */
export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, resolve(folder, path)));
}

/** Where we keep what belongs to no repository. */
export function stateFolder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local/state"), "codex-pane");
}

/** Replaces a file in one step, so a reader never sees half of it and a running executable is undisturbed. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = draftBeside(path);
  mkdirSync(dirname(path), { recursive: true, mode: mode === PRIVATE_FILE ? PRIVATE_FOLDER : undefined });
  try {
    writeFileSync(draft, content, { mode });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Creates a private file in one step. Of several callers one wins; the others get false. With `synced`, it is on the
 * disk before it has its name, and its name is before this returns, so a power failure leaves all of it or none.
 */
export function createOnce(path: string, content: string, { synced = false } = {}): boolean {
  const draft = draftBeside(path);
  try {
    writePrivately(draft, content);
    if (synced) sync(draft);
    linkSync(draft, path);
    if (synced) sync(dirname(path));
    return true;
  } catch (error) {
    if (errorCodeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

export function sync(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function writePrivately(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
  writeFileSync(path, content, { mode: PRIVATE_FILE });
}

/** A name that nobody else is writing to. */
export function draftBeside(path: string): string {
  return `${path}.${crypto.randomUUID().slice(0, 8)}.tmp`;
}

export function errorCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
