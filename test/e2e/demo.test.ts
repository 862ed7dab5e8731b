import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { ROOT } from "../support/programs.ts";
import { scenario } from "../support/scenario.ts";

const DEMO = [process.execPath, `${ROOT}/scripts/lib/demo.ts`];

scenario("the demo says that the model is scripted, and the README's excerpt is its run", async (rig) => {
  const { code, stdout } = await rig.spawn(DEMO);
  const [, excerpt] = /```console\n(.*?)```/s.exec(rig.read(`${ROOT}/README.md`));
  expect(stdout).toContain("The model is scripted");
  expect(stdout).toContain(excerpt);
  expect(stdout).toMatch(/--receipt \S+\npassed/);
  expect(stdout).toContain("# 2 model turns");
  expect(code).toBe(0);
  expect(rig.model.requests).toEqual([]);
});

scenario("the live demo uses the user's own Codex, and not their tmux server", async (rig) => {
  rig.model
    .willRead(listing(finding("F1")))
    .willRead(listing(finding("F1")))
    .willRead(listing());
  const { code, stdout } = await rig.spawn([...DEMO, "--live"]);
  expect(stdout).toMatch(/signed-in Codex.*--fixed F1\nclean \(round 3/s);
  expect(code).toBe(0);
  expect(rig.sh("ls ..")).not.toContain("tmux-");
});
