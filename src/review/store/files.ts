import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../../base/failure.ts";
import { errorCodeOf, listFolder } from "../../base/files.ts";
import { asObject, parseJson } from "../../base/json.ts";

/**
 * The current format of the store. Format 1 was a record in a brief. Format 2 had a journal for each branch, but its
 * other files have the current layout. Format 3 had no cancellations.
 */
export const FORMAT = 4;
const OLDEST_FILE_FORMAT = 2;

type Stored<T> = { is: "read"; value: T } | { is: "missing" | "damaged" | "newer" };

export function toStored(value: object): string {
  return `${JSON.stringify({ v: FORMAT, ...value })}\n`;
}

function readStored<T>(file: string, schema: v.GenericSchema<unknown, T>): Stored<T> {
  let json: unknown;
  try {
    json = parseJson(readFileSync(file, "utf8"));
  } catch (error) {
    if (errorCodeOf(error) === "ENOENT") return { is: "missing" };
    throw error;
  }
  const format = asObject(json).v;
  if (typeof format !== "number" || format < OLDEST_FILE_FORMAT) return { is: "damaged" };
  if (format > FORMAT) return { is: "newer" };
  const result = v.safeParse(schema, json, { abortEarly: true });
  return result.success ? { is: "read", value: result.output } : { is: "damaged" };
}

/** Reads a file that the store's verdicts depend on. Throws `damaged-store` if it is missing, malformed or newer. */
export function readOrFail<T>(store: string, file: string, schema: v.GenericSchema<unknown, T>): T {
  const stored = readStored(file, schema);
  if (stored.is === "read") return stored.value;
  throw new Failure({ cause: "damaged-store", file, folder: store, isNewer: stored.is === "newer" });
}

/** Returns the path of a step's file. Events are kept in files that are numbered from 1. */
export function stepFile(folder: string, number: number): string {
  return join(folder, `${String(number).padStart(6, "0")}.json`);
}

export function lastStepIn(folder: string): number {
  const names = listFolder(folder).filter((name) => name.endsWith(".json"));
  return names.reduce((last, name) => Math.max(last, Number.parseInt(name, 10) || 0), 0);
}

/** Reads a file that is safe to lose. Returns undefined if it is missing, malformed or newer. */
export function readOrSkip<T>(file: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const stored = readStored(file, schema);
  return stored.is === "read" ? stored.value : undefined;
}
