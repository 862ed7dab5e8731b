// What colleagues have pushed is no part of the change, however the team's branches are laid out.
import { expect } from "bun:test";
import { working } from "../support/work.ts";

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
