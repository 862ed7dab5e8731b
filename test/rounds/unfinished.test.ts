// A round outlives the call that began it.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { reviewing } from "../support/rounds.ts";

reviewing("a round that outlasts its call is collected by findings", async (rig) => {
  const answer = gate();
  rig.model.willRead(answer, listing(finding("F1")));
  expect(await rig.json("review", "--timeout", "0")).toMatchObject({ error: { code: "timeout" } });
  expect(await rig.json("gate")).toMatchObject({ code: 6 });
  answer.open();
  await rig.model.idle();
  expect(await rig.json("findings")).toMatchObject({ verdict: "needs-fixes", findings: [{ id: "F1" }] });
});

for (const killAt of ["prepare", "send", "sent", "collected", "proof"]) {
  reviewing(`a call that is killed at "${killAt}" costs no second turn`, async (rig) => {
    rig.model.willRead(listing(finding("F1", { repro: { command: "! grep changed a.ts", shows: "changed" } })));
    expect(await rig.cli("review", { killAt })).toMatchObject({ code: 137 });
    expect(await rig.json("review")).toMatchObject({ round: 1, findings: [{ proof: { status: "reproduced" } }] });
    expect(rig.model.messages).toHaveLength(1);
  });
}

reviewing("a failed turn gives no verdict, and the next call asks again", async (rig) => {
  rig.model.will({ fail: "model-error" }).willRead(listing(finding("F1")));
  expect(await rig.json("review")).toMatchObject({ code: 4, verdict: null });
  const next = (await rig.ok("review")).split("Next: ")[1];
  rig.write("a.ts", "mended\n");
  rig.model.willRead(listing());
  expect((await rig.follow(next)).stdout).toStartWith("clean (round 2");
});
