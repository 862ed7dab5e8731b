import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

const DEMO = [process.execPath, `${ROOT}/scripts/lib/demo.ts`];

scenario("the demo shows a whole loop, and says that the model is scripted", async (rig) => {
  const { code, stdout } = await rig.spawn(DEMO);
  expect(stdout).toMatch(
    /model is scripted[\s\S]*needs-fixes[\s\S]*--fixed F1 --held[\s\S]*clean-with-recorded-disagreements/,
  );
  expect([code, rig.model.requests]).toEqual([0, []]);
});

scenario("the live demo uses the user's own Codex, and not their tmux server", async (rig) => {
  rig.model.willRead(listing(finding("F7"))).willRead(listing());
  const { code, stdout } = await rig.spawn([...DEMO, "--live"]);
  expect(stdout).toMatch(/signed-in Codex[\s\S]*--fixed F1\nclean \(round 2/);
  expect([code, rig.sh("ls ..")]).toEqual([0, expect.not.stringContaining("tmux-")]);
});
