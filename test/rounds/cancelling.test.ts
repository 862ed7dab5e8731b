// A finding outranks every older approval of its lines, and follows those lines to other branches.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { push } from "../support/push.ts";
import { NOTHING, P0, PROVED, working } from "../support/work.ts";

const gateCode = async (work, ...flags) => (await work.json("gate", ...flags)).code;
const pushCode = async (work, args) => (await push(work, `git push -q origin ${args}`)).code;

/** The commit with the bug gets `clean`, and is tagged `c1`. After another edit, the next round finds the bug. */
async function miss(work) {
  await work.approve();
  work.sh("git tag c1");
  work.edit("a.ts", "a(2)", "more");
  return work.raise(PROVED);
}

async function missAndFix(work) {
  const id = await miss(work);
  work.edit("a.ts", "bug", "mended");
  await work.approve("--fixed", id);
  return id;
}

working("a fix that was never committed lets neither a push nor a receipt pass the bug", async (work) => {
  const id = await missAndFix(work);
  const { code, error } = await push(work, "git push origin topic");
  expect([code, error.message]).toEqual([6, expect.stringContaining(`${id} cancelled the earlier approval of a.ts`)]);
  const stdin = await work.ok("report", "--head", "HEAD");
  expect(await gateCode(work, "--head", "HEAD", "--receipt", "-", { stdin })).toBe(6);
  work.commit();
  expect(await pushCode(work, "topic")).toBe(0);
});

for (const [name, move] of Object.entries({
  "a reset": "git reset -q --hard c1",
  "a revert": "git revert --no-edit HEAD",
  "a branch of that commit": "git switch -qc other c1",
})) {
  working(`the missed commit does not pass after ${name}, and its proof runs there`, async (work) => {
    await missAndFix(work);
    work.commit();
    work.sh(move);
    expect(await gateCode(work)).toBe(6);
    expect(await work.review(NOTHING)).toMatchObject({
      verdict: "needs-fixes",
      findings: [{ proof: { status: "reproduced" } }],
    });
  });
}

working("a backport of only the missed commit takes a round, long after its work has ended", async (work) => {
  work.sh("git push -q origin main:release");
  const id = await missAndFix(work);
  work.commit();
  work.sh("git push -q origin topic:main; git branch -qf main topic");
  work.edit("b.ts", "b(2)", "later");
  await work.approve();
  work.sh("git checkout -q .; git switch -q release; git cherry-pick -x c1");
  expect(await pushCode(work, "release")).toBe(6);
  const { verdict, sent } = await work.review(NOTHING, "--base", "origin/release");
  expect([verdict, sent[0]]).toEqual(["needs-fixes", expect.stringContaining(`- ${id} (P0`)]);
});

working("a version that is already pushed is refused once its approval is cancelled", async (work) => {
  await work.approve();
  expect(await pushCode(work, "topic")).toBe(0);
  await missAndFix(work);
  work.sh("git checkout -q .");
  expect(await pushCode(work, "topic:main")).toBe(6);
});

for (const flags of [[], ["--base", "topic"]]) {
  working(
    `a finding on an upper branch takes the lower one's approval, with review ${flags.join(" ")}`,
    async (work) => {
      await work.approve();
      work.sh("git switch -qc upper");
      work.edit("b.ts", "b(10)", "caller");
      work.commit();
      const id = await work.raise({ ...P0, file: flags.length > 0 ? "a.ts" : "b.ts" }, ...flags);
      work.sh("git switch -q topic");
      expect((await work.json("gate")).error.message).toContain(id);
      expect((await work.review(NOTHING)).sent[0]).toContain(`- ${id} (P0`);
    },
  );
}

working("a round with --path restores the files that have not changed, and approves nothing unseen", async (work) => {
  work.edit("b.ts", "b(2)", "approved");
  const id = await miss(work);
  work.edit("a.ts", "bug", "mended");
  work.write("unseen.ts", "unseen();\n");
  await work.approve("--fixed", id, "--path", "a.ts");
  expect(await work.json("gate")).toMatchObject({ covered: ["a.ts", "b.ts"], unreviewed: ["unseen.ts"] });
});

const CHARGE =
  "function charge(card) {\n  const total = price * count;\n  bill(card, total, twice);\n  send(receipt, card);\n}\n";
const ADVANCE =
  "git switch -q main; sed -i.bak 's/a(8)/theirs/' a.ts; rm a.ts.bak; git commit -qam theirs; git push -q";
const AMEND = "git add -A; git commit -q --amend -m amended";

for (const [name, script] of Object.entries({
  "a squash onto a new branch, and one more line":
    "git switch -qc new main; git merge -q --squash topic; echo more >>lib/pay.ts; git commit -qam all",
  "a new branch and a half fix": `git switch -qc new; sed -i.bak 's/twice/maybeTwice/' lib/pay.ts; rm lib/*.bak; ${AMEND}`,
  "a new branch and a formatter": `git switch -qc new; tr ' ' '\\n' <lib/pay.ts >x; mv x lib/pay.ts; ${AMEND}`,
  "a new branch, a renamed folder and an edit": `git switch -qc new; git mv lib src; echo more >>src/pay.ts; ${AMEND}`,
  "a cherry-pick onto a base that changed a line nearby": `${ADVANCE}; git switch -qc new; git cherry-pick topic`,
  "a copy of only the cited line": "git switch -qc new main; grep bill ../kept >>b.ts; git commit -qam copied",
})) {
  working(`an open finding applies after ${name}`, async (work) => {
    work.write("lib/pay.ts", CHARGE);
    work.write("../kept", CHARGE);
    work.sh(AMEND);
    const id = await work.raise(name.includes("cherry-pick") ? P0 : { ...P0, file: "lib/pay.ts", line: 3 });
    work.sh(`${script}; git branch -qD topic`);
    expect(await push(work, "git push origin new")).toMatchObject({ code: 6, refused: [{ findings: [{ id }] }] });
    expect((await work.review(NOTHING)).sent[0]).toContain(`- ${id} (P0`);
  });
}

working("a merge that drops a colleague's line is refused", async (work) => {
  work.sh("git switch -q main; git merge -q topic");
  await work.approve();
  work.they("sed -i.bak 's/a(10)/colleague/' a.ts; rm a.ts.bak; git commit -qam theirs; git push -q");
  work.sh("git pull -q --no-rebase || :; git checkout -q --ours a.ts; git commit -qam merged");
  expect(await pushCode(work, "main")).toBe(6);
});

working("a minor judgment on a colleague's branch does not hold up a release of their merged work", async (work) => {
  work.sh("git push -q origin topic main:production");
  await work.review(listing(finding("F1", { kind: "judgment", severity: "P3" })));
  work.they(
    "git switch -q topic; sed -i.bak 's/bug/better/' a.ts; rm a.ts.bak; git commit -qam better; git push -q origin topic:main",
  );
  work.sh("git switch -q main; git pull -q");
  expect(await pushCode(work, "main:production")).toBe(0);
});

working("an open finding on short lines applies after a formatter has joined them", async (work) => {
  work.write("pay.ts", "bill(\n  card,\n  2,\n);\n");
  work.sh("git checkout -q main a.ts; git add .; git commit -q --amend -m short");
  const id = await work.raise({ ...P0, file: "pay.ts", line: 3 });
  work.sh(`git switch -qc new; echo 'bill(card, 2);' >pay.ts; ${AMEND}; git branch -qD topic`);
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});
