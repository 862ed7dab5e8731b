import { test } from "bun:test";
import { Rig } from "./rig.ts";

/** Only to end a test that hangs. The longest ones compile the product, which takes minutes on a busy machine. */
const TIMEOUT_MS = 600_000;

/** A test with a rig of its own. Options go to the rig, but for `skip`. A failure shows every pane's screen. */
export function scenario(name, ...rest) {
  const body = rest.pop();
  const { skip = false, ...options } = rest[0] ?? {};
  const run = async () => {
    await using rig = new Rig(options);
    try {
      await body(rig);
    } catch (error) {
      // In the error, they reach the repeat at the end of the run.
      throw new Error([error.stack ?? error, ...rig.panes().map((pane) => describePane(rig, pane))].join("\n"));
    }
  };
  (skip ? test.skip : test.concurrent)(name, run, TIMEOUT_MS);
}

function describePane(rig, pane) {
  const screen = rig
    .screen(pane)
    .replace(/\n{2,}/g, "\n")
    .replace(/([ ─])\1{3,}/g, "$1$1$1");
  return `--- ${pane} ${rig.format(pane, "#{pane_title}")}\n${screen}`;
}

/** A scenario that begins with one uncommitted change. */
export function reviewing(name, ...rest) {
  const body = rest.pop();
  scenario(name, ...rest, async (rig) => {
    rig.write("a.ts", "export const a = 'changed';\n");
    await body(rig);
  });
}
