// The scenarios of `test/rounds/`. They run one after another, and their files side by side.
import { test } from "bun:test";
import { FastRig } from "./fast-rig.ts";

/** Only to end a test that hangs. */
export const TIMEOUT_MS = 120_000;

export function scenario(name, body) {
  const run = async () => {
    using rig = new FastRig();
    await body(rig);
  };
  test.serial(name, run, TIMEOUT_MS);
}

/** A scenario that begins with one uncommitted change. */
export function reviewing(name, body) {
  scenario(name, (rig) => {
    rig.write("a.ts", "export const a = 'changed';\n");
    return body(rig);
  });
}
