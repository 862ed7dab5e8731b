// A store of format 3 opens whole, and its findings cancel approvals as new ones do.
import { expect } from "bun:test";
import { listing } from "../support/answers.ts";
import { loadFormat3 } from "../support/released-store.ts";
import { scenario } from "../support/rounds.ts";

scenario("gate and findings print on each branch what they printed then", async (rig) => {
  const { faulty, ...printed } = loadFormat3(rig).printed;
  for (const [branch, { gate, findings }] of Object.entries(printed)) {
    rig.sh(`git switch -q ${branch}`);
    expect({ branch, ...(await rig.json("gate")) }).toMatchObject({
      branch,
      ...gate,
      ...(gate.error && { error: { next: expect.stringContaining(branch === "open" ? "--fixed F1,F2" : "") } }),
    });
    expect({ branch, ...(await rig.json("findings")) }).toMatchObject({ branch, ...findings });
  }
});

scenario("the commit whose bug was found later no longer passes", async (rig) => {
  expect(loadFormat3(rig).printed.faulty.gate.code).toBe(0);
  rig.sh("git switch -q faulty");
  expect((await rig.json("gate")).error.message).toContain("F4 cancelled the earlier approval of missed.ts");
});

scenario("its receipt still passes", async (rig) => {
  const stdin = loadFormat3(rig).report;
  rig.sh("git switch -q passed");
  expect(await rig.json("gate", "--base", "main", "--receipt", "-", { stdin })).toMatchObject({ code: 0 });
});

scenario("its loop goes on with its inline proof, in steps that the older executable refuses", async (rig) => {
  loadFormat3(rig);
  const oldIndex = rig.read(".git/codex-pane/index");
  rig.sh("git switch -q open");
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "needs-fixes", round: 1 });
  rig.write("open.ts", rig.read("open.ts").replace("bug", "mended"));
  rig.model.willRead(listing());
  expect(await rig.json("review", "--fixed", "F1,F2")).toMatchObject({ verdict: "clean", round: 2 });
  expect(rig.model.messages[0]).toContain("Open it");
  expect(rig.read(".git/codex-pane/index")).toBe(oldIndex);
  expect(rig.sh("cat $(ls .git/codex-pane/ledger/* | tail -n 1)")).toStartWith('{"v":4');
});
