import { readFileSync } from "node:fs";
import * as v from "valibot";
import { errorCodeOf } from "../../base/files.ts";
import { asObject, parseJson } from "../../base/json.ts";

/** Format 1 is the record in a brief, which was all that release 0.1 kept of a review. */
export const FORMAT = 2;

export type Stored<T> = { is: "read"; value: T } | { is: "missing" | "damaged" | "newer" };

export function toStored(value: object): string {
  return `${JSON.stringify({ v: FORMAT, ...value })}\n`;
}

export function readStored<T>(file: string, schema: v.GenericSchema<unknown, T>): Stored<T> {
  let json: unknown;
  try {
    json = parseJson(readFileSync(file, "utf8"));
  } catch (error) {
    if (errorCodeOf(error) === "ENOENT") return { is: "missing" };
    throw error;
  }
  const format = asObject(json).v;
  if (format !== FORMAT) return { is: Number(format) > FORMAT ? "newer" : "damaged" };
  const result = v.safeParse(schema, json, { abortEarly: true });
  return result.success ? { is: "read", value: result.output } : { is: "damaged" };
}

/** For files whose loss is safe. */
export function readOrSkip<T>(file: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const stored = readStored(file, schema);
  return stored.is === "read" ? stored.value : undefined;
}
