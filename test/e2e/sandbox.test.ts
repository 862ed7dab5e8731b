// What a command gets in the real sandbox, as a proof and as the reviewer's own.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { reviewing } from "../support/scenario.ts";

reviewing("what Node prints in a proof reaches us", async (rig) => {
  const repro = { command: `${Bun.which("node")} -e 'console.log(6 * 7); process.exit(1)'`, shows: "42" };
  rig.model.willRead(listing(finding("F1", { repro })));
  expect((await rig.json("review")).findings[0].proof.status).toBe("reproduced");
});
