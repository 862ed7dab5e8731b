// What colleagues have pushed is no part of the change, however the team's branches are laid out.
import { expect } from "bun:test";
import { NOTHING, P0, working } from "../support/work.ts";

const unreviewed = async (work, ...args) => (await work.json("gate", ...args)).unreviewed;

function theyBranch(work, name) {
  work.they(`git switch -qc ${name}; git push -qu origin ${name}`);
  work.theyEdit("theirs.ts", name);
  work.sh("git fetch -q");
}

const LANDINGS = {
  squashed: (work) => work.theySquash("topic", "develop"),
  merged: (work) => work.they("git merge -q --no-ff --no-edit origin/topic; git push -q"),
};
for (const [name, land] of Object.entries(LANDINGS)) {
  working(`a branch that was ${name} into develop goes on from there`, async (work) => {
    theyBranch(work, "develop");
    work.sh("git rebase -q origin/develop; git push -qu origin topic");
    land(work);
    work.sh("git pull -q --rebase origin develop; echo more >c.ts");
    expect(await unreviewed(work)).toEqual(["c.ts"]);
  });
}

working("a detached worktree at origin/develop has no change", async (work) => {
  theyBranch(work, "develop");
  expect(await unreviewed(work, "--repo", work.addWorktree("--detach", "origin/develop"))).toEqual([]);
});

working("a fork's main answers only for what its upstream lacks", async (work) => {
  work.sh(`git remote rename origin upstream; git clone -q --bare ../remote ../fork
    git remote add origin ../fork; git fetch -q origin; git branch -qu origin/main main`);
  work.theyEdit("theirs.ts");
  work.sh("git switch -q main; git pull -q upstream main; echo ours >ours.ts");
  expect(await unreviewed(work)).toEqual(["ours.ts"]);
});

working("a branch off a release keeps that base when it is pushed", async (work) => {
  theyBranch(work, "release/1");
  work.sh("git switch -qc backport origin/release/1; git cherry-pick topic; git push -qu origin backport");
  expect(await unreviewed(work)).toEqual(["a.ts"]);
});

for (const flags of [[], ["--base", "topic"]]) {
  working(`the start of review ${flags.join(" ")} moves when the branch beneath is squashed`, async (work) => {
    work.sh("git push -qu origin topic; git switch -qc top; echo more >c.ts");
    work.commit();
    const id = await work.raise({ ...P0, file: "c.ts" }, ...flags);
    work.theyEdit("theirs.ts");
    work.theySquash("topic");
    work.sh("git fetch -q; git rebase -q --onto origin/main topic top; echo mended >c.ts");
    const { scope, files } = await work.review(NOTHING, "--fixed", id);
    expect({ scope, files }).toEqual({ scope: "the branch against origin/main", files: ["c.ts"] });
  });
}

working("the start moves with a rebase, though main has gained one of the same edits", async (work) => {
  work.sh("echo theirs >>b.ts");
  work.commit();
  const id = await work.raise(P0);
  work.theyEdit("b.ts");
  work.theyEdit("theirs.ts");
  work.sh("git pull -q --rebase origin main");
  work.edit("a.ts", "bug", "mended");
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ files: ["a.ts"] });
});

working("the start stays when main has gained the very file that a finding is about", async (work) => {
  work.sh("git push -q origin topic; echo more >c.ts");
  work.commit();
  const id = await work.raise(P0);
  work.theySquash("topic");
  work.sh("git pull -q --rebase origin main");
  work.edit("a.ts", "bug", "mended");
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ verdict: "clean", files: ["a.ts", "c.ts"] });
});

working("in mid-merge the hook is silent, and review says to finish that first", async (work) => {
  await work.approve();
  work.they("seq 200 >theirs.ts; sed 's/a(10)/theirs/' a.ts >b; mv b a.ts; git add .; git commit -qm big; git push -q");
  work.sh("git pull -q --no-rebase origin main || :");
  const stdin = JSON.stringify({ cwd: work.repo, session_id: "s", hook_event_name: "Stop" });
  expect(await work.ok("hook", { stdin })).toBe("");
  const refused = await work.review(NOTHING);
  expect(refused).toMatchObject({
    code: 6,
    sent: [],
    error: { next: expect.stringContaining("git merge --continue") },
  });
  expect(await work.review(NOTHING, "--uncommitted")).toMatchObject({ verdict: "clean" });
});
