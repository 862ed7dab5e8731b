// A loop outlasts panes and conversations.
import { expect } from "bun:test";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const P0 = finding("F1", { severity: "P0" });

async function raiseP0(rig, ...args) {
  rig.model.willRead(listing(P0));
  expect(await rig.json("review", ...args)).toMatchObject({ verdict: "needs-fixes" });
}

reviewing("--resume goes back to that conversation's loop", async (rig) => {
  await raiseP0(rig);
  const { thread } = await rig.json("status");
  rig.model.willRead(listing(finding("F1", { title: "Another matter" }))).willRead(listing(P0));
  await rig.ok("review", "--fresh");
  expect(await rig.json("review", "--resume", thread)).toMatchObject({
    round: 2,
    findings: [{ id: "F1", status: "open" }],
    abandoned: [{ id: "F2" }],
  });
});

for (const [name, end] of Object.entries({
  cleanup: (rig) => rig.ok("cleanup"),
  "a crash of Codex": (rig) => rig.killCodex(rig.panes()[0]),
  "a tmux restart": (rig) => rig.killServer(),
})) {
  reviewing(`after ${name} the loop goes on, in its own conversation`, async (rig) => {
    await raiseP0(rig);
    await end(rig);
    rig.sh("mv ../bin/tmux ../tmux");
    const withoutTmux = { env: { PATH: `${rig.root}/bin` } };
    expect(await rig.json("findings", withoutTmux)).toMatchObject({ code: 0, verdict: "needs-fixes" });
    rig.sh("mv ../tmux ../bin/tmux");
    rig.model.willRead(listing());
    expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2 });
    expect(rig.logs()).toHaveLength(1);
  });
}

scenario("with a full context the round starts again in a new conversation", async (rig) => {
  rig.write("a.ts", sourceLines(3));
  await raiseP0(rig, "--intent", "Count to three");
  rig.model.will({ fail: "context_length_exceeded" }).willRead(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ code: 0, verdict: "clean", round: 2 });
  expect(rig.logs()).toHaveLength(2);
  expect(rig.model.messages.at(-1)).toMatch(/Count to three[\s\S]*fixed[\s\S]*How F1 fails/);
});
