// A fix that one place has does not clear the faulty code in another: a stacked branch, a commit, or a remote's copy.
import { expect } from "bun:test";
import { closing } from "../support/answers.ts";
import { push } from "../support/push.ts";
import { NOTHING, P0, PROVED, working } from "../support/work.ts";

const pushCode = async (work, args) => (await push(work, `git push -q origin ${args}`)).code;

async function fix(work, id) {
  work.edit("a.ts", "bug", "mended");
  expect(await work.review(closing({ [id]: "fixed" }), "--fixed", id)).toMatchObject({ verdict: "clean" });
}

/** `child` edits the faulty file, and both branches are approved. The bug is then found and fixed on `topic` alone. */
async function fixBeneathChild(work, fault, ...flagsOfChild) {
  await work.approve();
  work.sh("git push -q origin topic; git switch -qc child");
  work.edit("a.ts", "a(2)", "childFeature");
  work.commit();
  await work.approve(...flagsOfChild);
  work.sh("git switch -q topic");
  await fix(work, await work.raise(fault, "--second-look"));
  work.commit();
  work.sh("git switch -q child");
}

for (const [proved, fault] of Object.entries({ "a proved": PROVED, "an unproved": P0 })) {
  for (const flags of [[], ["--base", "topic"]]) {
    const reviewed = ["review", ...flags].join(" ");
    working(
      `a stacked branch that passed ${reviewed} is refused until it has the fix of ${proved} P0`,
      async (work) => {
        await fixBeneathChild(work, fault, ...flags);
        expect((await work.json("gate")).error.message).toContain("a fix in a.ts is left out");
        expect(await pushCode(work, "child:main")).toBe(6);
        work.sh("git rebase -q topic");
        await work.approve();
        expect(await pushCode(work, "child:main")).toBe(0);
      },
    );
  }
}

working("on a stacked branch that lacks the fix, Next: leads to a round in which the proof fails", async (work) => {
  await fixBeneathChild(work, PROVED);
  expect(await work.followNext((await work.json("gate")).error.next)).toMatchObject({ verdict: "needs-fixes" });
});

working("after one more edit on that branch, the brief still names the finding", async (work) => {
  work.edit("a.ts", "bug", "bug chargeTheCardTwice");
  work.commit();
  await fixBeneathChild(work, P0);
  work.edit("a.ts", "a(3)", "oneMoreEdit");
  expect((await work.review(NOTHING)).sent[0]).toContain(P0.title);
  work.commit();
  work.sh("git rebase -q topic");
  work.edit("a.ts", "a(4)", "yetAnotherEdit");
  expect((await work.review(NOTHING)).sent[0]).not.toContain(P0.title);
});

working("a branch that was stacked before the bug was written needs no fix", async (work) => {
  work.sh("git reset -q --hard main");
  work.edit("b.ts", "b(2)", "groundwork");
  work.commit();
  work.sh("git switch -qc child");
  work.edit("a.ts", "a(2)", "childFeature");
  work.commit();
  await work.approve();
  work.sh("git switch -q topic");
  work.edit("a.ts", "a(10)", "bug");
  await fix(work, await work.raise(P0));
  work.commit();
  work.sh("git switch -q child");
  expect(await pushCode(work, "child")).toBe(0);
});

working("a version that was approved while a finding stood does not pass without the fix", async (work) => {
  const id = await work.raise(P0);
  work.edit("a.ts", "a(2)", "anotherEdit");
  work.commit();
  await work.approve("--new");
  await fix(work, id);
  expect(await pushCode(work, "topic")).toBe(6);
});

for (const [what, fault, code] of [
  ["a P0", PROVED, 6],
  ["a P3 judgment", { severity: "P3", kind: "judgment", line: 11 }, 0],
]) {
  working(`a commit that a remote has, without the fix of ${what}, exits ${code} on its way to main`, async (work) => {
    work.sh("git push -q origin topic");
    await fix(work, await work.raise(fault));
    expect(await pushCode(work, "topic:main")).toBe(code);
  });
}

working("when a reviewed fix was never committed, Next: says to commit it", async (work) => {
  await fix(work, await work.raise(P0));
  const { error } = await push(work, "git push origin topic");
  expect(error.next).toStartWith("commit your reviewed edits to a.ts");
  expect((await work.json("gate", "--head", "HEAD")).error.next).toBe(error.next);
  work.commit();
  expect(await pushCode(work, "topic")).toBe(0);
});
