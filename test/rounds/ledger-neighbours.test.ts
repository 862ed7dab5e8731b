// Branches that share some of their content: a finding stays with the one that has its file.
import { expect } from "bun:test";
import { closing, finding, listing } from "../support/answers.ts";
import { push } from "../support/push.ts";
import { idsOf, NOTHING, P0, working } from "../support/work.ts";

const IN_OWN_FILE = { ...P0, file: "c.ts", repro: { command: "grep -q mended c.ts || ! echo wrong", shows: "wrong" } };

for (const [state, keep] of Object.entries({ committed: "git add .; git commit -qm work", uncommitted: "true" })) {
  working(`two worktrees with one like edit, ${state}, are apart`, async (work) => {
    work.sh(`git switch -qc one main; echo dependency >>b.ts; echo bug >c.ts; ${keep}`);
    const id = await work.raise(IN_OWN_FILE, "--intent", "Retry uploads");
    const two = work.addWorktree("-b two main");
    work.sh(`echo dependency >>b.ts; echo fine >d.ts; ${keep}`, two);
    const ofTwo = await work.review(NOTHING, "--repo", two);
    expect(ofTwo).toMatchObject({ verdict: "clean", round: 1, findings: [] });
    expect(ofTwo.sent[0]).not.toContain("Retry uploads");
    expect(await work.json("gate", "--repo", two)).toMatchObject({ code: 0 });
    expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
  });
}

/** One loop has F1 on the branch beneath, and then F2 on the own file of the branch on top. */
async function stack(work) {
  await work.raise(P0);
  work.sh("git switch -qc top; echo bug >c.ts");
  work.commit();
  expect(idsOf(await work.review(listing(finding("F1", P0), finding("F2", IN_OWN_FILE))))).toEqual(["F1", "F2"]);
}

async function mendBeneath(work) {
  work.sh("git switch -q topic");
  work.edit("a.ts", "bug", "mended");
  work.commit();
  return work.review(NOTHING, "--fixed", "F1");
}

working("the branch beneath is fixed and pushed while a finding stands on top", async (work) => {
  await stack(work);
  const beneath = await mendBeneath(work);
  expect(beneath).toMatchObject({ verdict: "clean", findings: [{ id: "F1" }] });
  expect(beneath.sent.join()).not.toContain("F2");
  expect(await work.json("findings", "--fail-on", "P3")).toMatchObject({ code: 0, verdict: "clean" });
  expect(await push(work, "git push origin topic")).toMatchObject({ code: 0 });

  work.sh("git rebase -q topic top");
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F2" }] });
  expect(await work.json("findings")).toMatchObject({ verdict: "needs-fixes" });
  expect(await work.review(NOTHING, "--fixed", "F2")).toMatchObject({ verdict: "needs-fixes", sent: [] });
});

working("the proof of a fix on top does not run on the branch beneath", async (work) => {
  await stack(work);
  work.write("c.ts", "mended\n");
  work.commit();
  await work.review(listing(finding("F1", P0)), "--fixed", "F2");
  expect(await mendBeneath(work)).toMatchObject({ verdict: "clean" });
});

working("a round on top that is collected beneath still has the findings on top", async (work) => {
  await stack(work);
  work.edit("a.ts", "bug", "mended");
  work.commit();
  const answer = listing(finding("F2", IN_OWN_FILE));
  await work.review({ text: answer, isLate: true }, "--fixed", "F1");
  await work.finishTurn();
  work.sh("git switch -q topic");
  await work.json("findings");
  work.sh("git switch -q top");
  expect(await work.json("gate")).toMatchObject({ code: 6, covered: [], findings: [{ id: "F2" }] });
});

working("a finding stays with its own branch when its file is put aside", async (work) => {
  await stack(work);
  work.sh("git rm -q c.ts");
  expect(idsOf(await work.json("gate"))).toEqual(["F1", "F2"]);
});

working("a claim brings a finding to the branch beneath", async (work) => {
  await stack(work);
  work.sh("git switch -q topic");
  const { findings } = await work.review(closing({ F1: "withdrawn", F2: "withdrawn" }), "--held", "F2=It is gone");
  expect(findings).toMatchObject([{ status: "withdrawn" }, { status: "withdrawn" }]);
});

working("the branch beneath gets a loop of its own once its part is clean", async (work) => {
  await stack(work);
  await mendBeneath(work);
  work.edit("a.ts", "a(2)", "more");
  expect(await work.review(NOTHING, "--until", "P0")).toMatchObject({ verdict: "clean", round: 1, abandoned: [] });
  work.sh("git checkout -q .; git switch -q top");
  expect(await work.json("findings")).toMatchObject({ until: null, findings: [{}, { id: "F2", status: "open" }] });
});

/** `topic` has a finding about c.ts, beside a.ts as it was approved. */
async function approveThenAddFault(work) {
  await work.approve();
  work.sh("echo bug >c.ts");
  work.commit();
  return work.raise(IN_OWN_FILE);
}

working("a finding counts on a new branch that has moved and edited its file", async (work) => {
  const id = await approveThenAddFault(work);
  work.sh("git switch -qc next; git mv c.ts d.ts; echo more >>d.ts; git commit -qam moved");
  expect(await work.review(NOTHING)).toMatchObject({ verdict: "needs-fixes", findings: [{ id }] });
});

working("a part that is split off needs a round that names the finding, since its cause may be there", async (work) => {
  const id = await approveThenAddFault(work);
  work.sh("git switch -qc part HEAD~1");
  const { code, findings, error } = await work.json("gate");
  expect({ code, findings }).toEqual({ code: 6, findings: [] });
  expect(error.message).toContain(`${id} cancelled the earlier approval of a.ts`);
  const { verdict, sent } = await work.review(closing({ [id]: "withdrawn" }));
  expect([verdict, sent[0]]).toEqual(["clean", expect.stringContaining(`list it as a new finding:\n- ${id} `)]);
  expect(await work.json("gate")).toMatchObject({ code: 0 });
  work.sh("git switch -q topic");
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});

working("a finding stays with the branch that it was raised on when its loop goes on with a part", async (work) => {
  const id = await approveThenAddFault(work);
  work.sh("git switch -qc part HEAD~1");
  await work.review(NOTHING);
  work.sh("git push -q origin part:main; git switch -q topic; echo more >>c.ts; git commit -qa --amend -m amended");
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});
