// A loop belongs to a branch and a subject, and outlasts git commands.
import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { closing, finding, listing, statuses } from "../support/answers.ts";
import { nextAdded } from "../support/briefs.ts";
import { reviewing, scenario } from "../support/rounds.ts";

const P0 = finding("F1", { severity: "P0" });
const PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now";

async function raiseP0(rig, ...args) {
  rig.model.willRead(listing(P0));
  expect(await rig.json("review", ...args)).toMatchObject({ verdict: "needs-fixes" });
}

for (const flags of [[], ["--uncommitted"], ["--base", "main"]]) {
  reviewing(`review ${flags.join(" ")} keeps what is committed, amended and pruned in mid-loop`, async (rig) => {
    await raiseP0(rig, ...flags);
    rig.sh(`echo fix >>a.ts; echo more >b.ts; git add .; git commit -q --amend -m all; ${PRUNE}`);
    expect(await nextAdded(rig, ...flags)).toEqual(["+fix", "+more"]);
    rig.model.willRead(listing());
    expect(await rig.json("review", "--fixed", "F1", ...flags)).toMatchObject({
      verdict: "clean",
      round: 2,
      files: ["a.ts", "b.ts"],
    });
  });
}

reviewing("a commit's loop reads the amended work, and not what was dirty before", async (rig) => {
  rig.sh("git commit -qam change; echo unrelated >other.ts");
  await raiseP0(rig, "--commit", "HEAD");
  rig.sh(`echo amended >>a.ts; git commit -qa --amend -m reworded; echo helper >b.ts; ${PRUNE}`);
  expect(await nextAdded(rig)).toEqual(["+amended", "+helper"]);
  rig.model.willRead(listing());
  const amended = rig.sh("git rev-parse HEAD");
  expect(await rig.json("review", "--commit", amended, "--fixed", "F1")).toMatchObject({
    verdict: "clean",
    round: 2,
    scope: `commit ${amended.slice(0, 12)}`,
  });
});

for (const command of ["rebase -q main", "merge -q --no-edit main"]) {
  reviewing(`after git ${command}, the scope starts at the new fork point`, async (rig) => {
    rig.sh("git checkout -qb topic; git commit -qam change");
    await raiseP0(rig);
    rig.sh(
      `git checkout -q main; echo theirs >b.ts; git add .; git commit -qm theirs; git checkout -q topic; git ${command}`,
    );
    expect(await rig.json("findings")).toMatchObject({ stale: false });
    rig.model.willRead(listing());
    expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2, files: ["a.ts"] });
  });
}

reviewing("work that is pushed in mid-loop stays in scope", async (rig) => {
  rig.sh("git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main");
  await raiseP0(rig);
  rig.sh("echo pushed >>a.ts; git commit -qam fix; git push -q");
  expect(await nextAdded(rig)).toEqual(["+pushed"]);
});

reviewing("a P0 stays open on its branch while another is reviewed", async (rig) => {
  rig.sh("git checkout -qb topic; git commit -qam change");
  await raiseP0(rig);
  rig.sh("git checkout -qb other main; echo other >>a.ts");
  rig.model.willRead(closing({ F1: "withdrawn" }));
  expect(await rig.json("review")).toMatchObject({ verdict: "clean", round: 1, findings: [] });
  rig.sh("git commit -qam other; git checkout -q topic");
  expect(await rig.json("findings")).toMatchObject({ verdict: "needs-fixes", findings: [{ status: "open" }] });
});

for (const [name, before] of Object.entries({
  "its file": "echo other >b.ts; git add b.ts",
  "its lines": "echo early >>a.ts; git add a.ts",
})) {
  scenario(`a P0 stays open while ${name} is stashed`, async (rig) => {
    rig.sh(`git checkout -qb topic; ${before}; git commit -qm early; echo bug >>a.ts`);
    await raiseP0(rig);
    rig.sh("git stash -q");
    rig.model.willRead(closing({ F1: "withdrawn" }));
    expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", findings: [{ status: "open" }] });
  });
}

reviewing("a finding about work that is dropped can be accepted", async (rig) => {
  await raiseP0(rig);
  rig.sh("git checkout -q .");
  expect(await rig.ok("review")).toMatch(/^nothing-to-review[\s\S]*Next: codex-pane review --accept F1=REASON/);
  expect(await rig.json("review", "--accept", "F1=dropped")).toMatchObject({ findings: [{ status: "accepted" }] });
  expect((await rig.cli("findings", "--fail-on", "P0")).stderr).not.toContain("F1");
});

for (const [name, command] of Object.entries({
  renamed: "git branch -m renamed",
  "made in mid-loop": "git checkout -qb feature; git commit -qam change",
})) {
  reviewing(`a branch that is ${name} takes the loop over`, async (rig) => {
    await raiseP0(rig);
    rig.sh(`${command}; echo fix >>a.ts`);
    expect(await rig.json("findings")).toMatchObject({ round: 1, findings: [{ id: "F1" }] });
    expect(await nextAdded(rig)).toEqual(["+fix"]);
    rig.model.willRead(listing());
    expect(await rig.json("review", "--fixed", "F1")).toMatchObject({ verdict: "clean", round: 2 });
    rig.sh("git commit -qam fix; git checkout -qB main");
    expect(await rig.json("findings")).toMatchObject({ verdict: "clean", findings: [{ status: "fixed" }] });
  });
}

reviewing("a plan and the code have a loop each, and a claim names its own", async (rig) => {
  await raiseP0(rig);
  const plan = rig.write("../plan.md", "Do it.\n");
  rig.model.willRead(listing(finding("F1", { title: "A wrong premise", file: null })));
  expect(statuses(await rig.json("review", "--plan", plan))).toEqual({ F2: "open" });
  expect((await rig.json("findings")).loops).toHaveLength(2);
  expect(await rig.json("review", "--fixed", "F1,F2")).toMatchObject({ code: 1, error: { code: "usage" } });

  rig.model.will(listing());
  expect(await rig.json("review", "--fixed", "F2")).toMatchObject({ verdict: "clean", scope: `the plan ${plan}` });
  expect(await rig.json("findings", "--fail-on", "P0")).toMatchObject({
    code: 6,
    findings: [{ id: "F1", status: "open" }],
  });
});

scenario("a dry run can be repeated, also on content that git does not convert", async (rig) => {
  const plan = rig.write("../plan.md", "planned\n");
  rig.sh("printf 'old\\r\\n' >a.ts; git commit -qam crlf; printf 'edited\\r\\n' >a.ts; ln -s target link");
  for (let run = 0; run < 2; run++) expect(await nextAdded(rig, "--plan", plan)).toEqual(["+planned"]);
  for (let run = 0; run < 2; run++) expect(await nextAdded(rig, "--uncommitted")).toEqual(["+edited", "+target"]);
});

scenario("a plain review goes on with a plan only while nothing else has changed", async (rig) => {
  const plan = rig.write("../plan.md", "Do it.\n");
  await raiseP0(rig, "--plan", plan);
  rig.write(plan, "Do it well.\n");
  expect(await rig.ok("review", "--dry-run")).toStartWith("Challenge the plan");
  rig.write("a.ts", "the code\n");
  expect(await rig.ok("review", "--dry-run", "--intent", "Carry it out")).toStartWith("Review the uncommitted changes");
  rmSync(plan);
  expect(await rig.json("findings")).toMatchObject({ findings: [{ status: "abandoned" }] });
});

reviewing(
  "an ended loop's findings are abandoned: named, told to the reviewer, and no bar to a verdict",
  async (rig) => {
    await raiseP0(rig);
    rig.model.willRead(listing());
    const { stdout, stderr } = await rig.cli("review", "--new");
    expect(stdout).toStartWith("clean (round 1");
    expect(stderr).toContain("F1 P0 Fault F1");
    expect(rig.model.messages[1]).toMatch(/never settled[\s\S]*Fault F1/);

    rig.model.willRead(closing({ F1: "fixed" }));
    expect(await rig.json("review")).toMatchObject({ abandoned: [] });
  },
);

reviewing("a verdict goes stale with new content, and not with a commit", async (rig) => {
  rig.model.willRead(listing());
  await rig.ok("review");
  rig.sh("git commit -qam reviewed");
  expect(await rig.cli("findings", "--fail-on", "P3")).toMatchObject({ code: 0, stderr: "" });
  rig.sh("echo more >b.ts; git add .; git commit -qm more");
  expect(await rig.json("findings", "--fail-on", "P3")).toMatchObject({ code: 6, stale: true });
  expect(await nextAdded(rig)).toEqual(["+more"]);
});
