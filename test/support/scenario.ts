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
      for (const pane of rig.panes()) {
        console.error(
          `--- ${name}: ${pane} ${rig.format(pane, "#{pane_title}")}\n${rig.screen(pane).replace(/\n{2,}/g, "\n")}`,
        );
      }
      throw error;
    }
  };
  (skip ? test.skip : test.concurrent)(name, run, TIMEOUT_MS);
}

/** A scenario that begins with one uncommitted change. */
export function reviewing(name, ...rest) {
  const body = rest.pop();
  scenario(name, ...rest, async (rig) => {
    rig.write("a.ts", "export const a = 'changed';\n");
    await body(rig);
  });
}
