// The proof folder in the real sandbox, and reading a large patch in code mode.
import { expect } from "bun:test";
import { listing, sourceLines } from "../support/answers.ts";
import { gate, readingInOneScript } from "../support/model.ts";
import { EXECUTABLE } from "../support/programs.ts";
import { proofsOf, proved, writeProof } from "../support/proofs.ts";
import { reviewing } from "../support/scenario.ts";

const inCopy = (command) => `${EXECUTABLE} in-copy -- '${command}'`;

reviewing("the reviewer's copies get its proof files, and a closed pane loses none", async (rig) => {
  const bug = proved("F1", "sh test/proof.sh");
  rig.model.will({ run: `${writeProof("test/proof.sh", "! grep changed a.ts\n")}; ${inCopy("sh test/proof.sh")}` });
  rig.model.will(listing(bug));
  expect(proofsOf(await rig.json("review"))).toEqual(["reproduced"]);
  expect(rig.model.requests.at(-1).toolOutput).toContain("'changed'");

  await rig.ok("cleanup");
  rig.model.will({ run: inCopy("cat test/proof.sh") });
  rig.model.will({ run: `${writeProof("a.ts", "mended")}; ${inCopy("cat a.ts")}` }).will(listing(bug));
  expect(proofsOf(await rig.json("review"))).toEqual(["reproduced"]);
  const [restored, refused] = rig.model.requests.slice(-2).map(({ toolOutput }) => toolOutput);
  expect(restored).toContain("! grep changed a.ts");
  expect(refused).toContain("would replace something in the checkout");
});

for (const target of [[], ["%1"]]) {
  reviewing(`${["cleanup", ...target].join(" ")} keeps the proof files of an answer that waits`, async (rig) => {
    await rig.ok("ensure");
    const answer = gate();
    rig.model.will({ run: writeProof("test/proof.sh", "! grep changed a.ts\n") });
    rig.model.will(answer, listing(proved("F1", "sh test/proof.sh")));
    expect(await rig.json("review", "--timeout", "0")).toMatchObject({ code: 3 });
    answer.open();
    await rig.ok("wait");
    await rig.ok("cleanup", ...target);
    expect(proofsOf(await rig.json("findings"))).toEqual(["reproduced"]);
    expect(await rig.ok("findings", "--patch")).toContain("+! grep changed a.ts");
  });
}

reviewing("in code mode, one script reads the rest of 200 KB of patch", { signedIn: true }, async (rig) => {
  rig.write("b.ts", sourceLines(14_500));
  rig.model.will(readingInOneScript).will(listing());
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", unseen: [] });
  expect(rig.model.requests).toHaveLength(2);
  expect(JSON.stringify(rig.model.requests[1].body.input.at(-1))).not.toContain("truncated");
});

reviewing("cleanup closes the pane and keeps the proof folder when the store is damaged", async (rig) => {
  rig.model.will(listing());
  await rig.ok("review");
  rig.sh("rm .git/codex-pane/index-*; for step in .git/codex-pane/ledger/*; do echo damaged >$step; done");
  expect(await rig.cli("cleanup")).toMatchObject({ code: 0, stderr: expect.stringContaining("folder is kept") });
  expect(rig.panes()).toEqual([]);
  expect(rig.sh(`ls ${rig.workFolder}/scratch/*/review`)).toContain("proofs");
});
