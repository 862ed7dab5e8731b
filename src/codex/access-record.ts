// A record of what a launch let its sandbox reach. `doctor` prints it, and `ensure` checks that it still holds.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { readOwnJson, writePrivately } from "../base/files.ts";

const FILE = "access.json";

const AccessSchema = v.object({
  /** The paths that are meant to be readable, apart from the system's folders. */
  wanted: v.array(v.string()),
  /** The names of the variables that commands inherit. */
  inherited: v.array(v.string()),
  hasLoopback: v.boolean(),
  listings: v.record(v.string(), v.array(v.string())),
});
export type Access = v.InferOutput<typeof AccessSchema>;

export function saveAccess(support: string, { wanted, inherited, hasLoopback, listings }: Access): void {
  const access = { wanted: wanted.filter((path) => existsSync(path)), inherited, hasLoopback, listings };
  writePrivately(join(support, FILE), JSON.stringify(access));
}

export function readAccess(support: string): Access | undefined {
  const access = v.safeParse(AccessSchema, readOwnJson(join(support, FILE)));
  return access.success ? access.output : undefined;
}
