// What the author has said stays with the work.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { NOTHING, P0, SOME_MOVES, working } from "../support/work.ts";

const SAID = ["--intent", "Retry uploads", "--non-goals", "Resuming them"];
const DISAGREED = "clean-with-recorded-disagreements";

async function sayAndAccept(work) {
  const id = await work.raise(P0, ...SAID);
  expect(await work.review(NOTHING, "--accept", `${id}=Only admins reach it`)).toMatchObject({ verdict: DISAGREED });
}

for (const [name, move] of Object.entries(SOME_MOVES)) {
  working(`intent, non-goals and an acceptance outlast a clean verdict and ${name}`, async (work) => {
    await sayAndAccept(work);
    work.sh(move);
    work.edit("b.ts", "b(2)", "more");
    const { verdict, sent } = await work.review(NOTHING);
    expect(sent[0]).toContain("Retry uploads");
    expect(sent[0]).toContain("Resuming them");
    expect(sent[0]).toContain("Only admins reach it");
    expect(verdict).toBe(DISAGREED);
  });
}

working("they outlast several clean verdicts", async (work) => {
  await sayAndAccept(work);
  work.edit("a.ts", "a(2)", "second");
  await work.review(NOTHING);
  work.edit("a.ts", "a(3)", "third");
  const { verdict, sent } = await work.review(NOTHING);
  expect(sent[0]).toContain("Retry uploads");
  expect(verdict).toBe(DISAGREED);
});

working("they outlast a round that failed", async (work) => {
  expect(await work.review("No block.", ...SAID)).toMatchObject({ code: 4 });
  expect((await work.review(NOTHING)).sent[0]).toContain("Retry uploads");
});

working("a new intent replaces the old one, and leaves the non-goals", async (work) => {
  await work.approve(...SAID);
  work.edit("b.ts", "b(2)", "more");
  const [brief] = (await work.review(NOTHING, "--intent", "Log failures")).sent;
  expect(brief).toContain("Log failures");
  expect(brief).not.toContain("Retry uploads");
  expect(brief).toContain("Resuming them");
});

working("--new drops the intent and the non-goals, and keeps the acceptance", async (work) => {
  await sayAndAccept(work);
  work.edit("b.ts", "b(2)", "more");
  const { verdict, sent } = await work.review(NOTHING, "--new");
  expect(sent[0]).not.toContain("Retry uploads");
  expect(sent[0]).not.toContain("Resuming them");
  expect(verdict).toBe(DISAGREED);
});

working("what --new dropped does not come back in a later loop", async (work) => {
  await work.approve(...SAID);
  await work.approve("--new");
  work.edit("b.ts", "b(2)", "more");
  expect((await work.review(NOTHING)).sent[0]).not.toContain("Retry uploads");
});

working("--until stays for its loop, and ends with it", async (work) => {
  const id = await work.raise(P0, "--until", "P1");
  work.edit("a.ts", "bug", "mended");
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ verdict: "clean", until: "P1" });
  work.edit("b.ts", "b(2)", "more");
  const later = await work.review(listing(finding("F2", { severity: "P3" })));
  expect(later).toMatchObject({ verdict: "needs-fixes", until: null });
});

working("--fail-on ignores --until, also on a detached HEAD", async (work) => {
  await work.raise({ severity: "P2" }, "--until", "P1");
  work.sh("git switch -q --detach");
  expect(await work.json("findings", "--fail-on", "P2")).toMatchObject({ code: 6 });
});

working("an acceptance does not reach other work", async (work) => {
  await sayAndAccept(work);
  work.startOtherWork("other");
  expect(await work.review(listing(finding("F1", P0)))).toMatchObject({ verdict: "needs-fixes" });
});

working("the intent ends with work whose merge brought the base nothing new", async (work) => {
  await work.approve("--intent", "Charge once");
  work.sh(`git switch -q main; git merge -q --squash topic; echo theirs >>a.ts; sed -i.old 's/a(8)/near/' a.ts
    git commit -qam squashed; git merge -q -s ours --no-edit topic; git push -q; git switch -qC topic main; rm a.ts.old`);
  work.edit("a.ts", "a(2)", "next");
  expect((await work.review(NOTHING)).sent[0]).not.toContain("Charge once");
});
