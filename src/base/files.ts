import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Failure, messageOf } from "./failure.ts";
import { parseJson } from "./json.ts";

/** A user's file as text; `-` is stdin. */
export async function readText(path: string): Promise<string> {
  const name = path === "-" ? "stdin" : path;
  const bytes = await (path === "-" ? Bun.stdin : Bun.file(path)).bytes().catch((error: unknown) => {
    throw new Failure("usage", `cannot read ${name}: ${messageOf(error)}`);
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("usage", `${name} is not UTF-8 text; save it as UTF-8`);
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

export function listFolder(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

/** Replaces a file in one step, so a reader never sees half of it and a running executable is undisturbed. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, content, { mode });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
