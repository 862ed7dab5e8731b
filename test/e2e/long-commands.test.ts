// Codex hands a command back to the model after ten seconds, even if it is still running.
import { expect } from "bun:test";
import { scenario } from "../support/scenario.ts";

/** The sleep stands for a slow test suite. It has to outlast Codex's own timer, which no condition can replace. */
const SLOW_COMMAND = "echo early; sleep 12; echo late";

for (const signedIn of [false, true]) {
  const mode = signedIn ? "in code mode" : "with a plain tool";
  scenario(`${mode}, a turn lasts through a slow command, and gets all of its output`, { signedIn }, async (rig) => {
    rig.model.will({ run: SLOW_COMMAND }).will("Done.");
    expect(await rig.ok("ask", "Try it.")).toBe("Done.");
    expect(rig.model.requests.at(-1).toolOutput).toContain(String.raw`early\nlate\n`);
    expect(rig.model.messages).toEqual(["Try it."]);
  });
}
