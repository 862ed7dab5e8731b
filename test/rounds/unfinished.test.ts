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

reviewing("a round whose context is full stays in a new conversation when the call has to look again", async (rig) => {
  rig.model.will({ fail: "context-full" }).willRead(listing());
  const { reviewer } = rig.model;
  let preparations = 0;
  // The reviewer is busy when the round is first prepared again.
  rig.model.reviewer = (...args) => {
    const real = reviewer.apply(rig.model, args);
    const prepare = async (...words) => ({ ...(await real.prepare(...words)), hasWaited: ++preparations === 2 });
    return { ...real, prepare };
  };
  // The new conversation is then closed, so the call must start yet another.
  const at = (moment) => {
    if (moment === "prepare" && preparations === 2) rig.model.close();
  };
  expect(await rig.json("review", { at })).toMatchObject({ verdict: "clean" });
  const [full, second] = rig.model.turns;
  expect(second.conversation).not.toBe(full.conversation);
});
