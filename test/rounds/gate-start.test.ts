// Where the gate starts, and where its `Next:` leads, through ordinary git work.
import { expect } from "bun:test";
import { sourceLines } from "../support/answers.ts";
import { followSteps } from "../support/push.ts";
import { NOTHING, P0, working } from "../support/work.ts";

const unreviewed = async (work) => (await work.json("gate")).unreviewed;
const TO_DEV = "git branch -m main dev; git push -qu origin dev; git update-ref -d refs/remotes/origin/main";

/** Follows each `Next:` until the gate passes, and returns them. */
async function openGate(work, ...args) {
  const followed = [];
  for (let gate = await work.json("gate", ...args); gate.code !== 0; gate = await work.json("gate", ...args)) {
    expect(followed.push(gate.error.next)).toBeLessThan(15);
    await followSteps(work, gate.error.next, (step) => work.followNext(step));
  }
  return followed;
}

for (const name of ["me/topic", "other-name"]) {
  working(`a push of the branch as ${name}, and a commit of prose, do not open it`, async (work) => {
    work.sh(`git push -qu origin topic:${name}; echo text >README.md`);
    work.commit();
    expect(await unreviewed(work)).toEqual(["a.ts"]);
  });
}

working("an upstream that the branch was made from is its base", async (work) => {
  work.sh("git push -q origin topic:release; git switch -qc fix origin/release; echo fix >>b.ts");
  work.commit();
  expect(await unreviewed(work)).toEqual(["b.ts"]);
});

working("with dev as the default branch and no origin/HEAD, committed work is in scope", async (work) => {
  work.sh(TO_DEV);
  expect(await unreviewed(work)).toEqual(["a.ts"]);
  work.sh("git switch -q dev; git merge -q topic");
  expect(await openGate(work)).toEqual(["codex-pane review"]);
});

working("with a default branch of any other name, it starts where the remotes end", async (work) => {
  work.sh(TO_DEV.replaceAll("dev", "stable"));
  await work.review(NOTHING);
  expect(await unreviewed(work)).toEqual(["a.ts"]);
  expect(await openGate(work)).toEqual(["codex-pane review --base origin/stable"]);
});

working(
  "a finding on the local main shuts the gate of a branch on top, even if another remote branch has it",
  async (work) => {
    await work.raise(P0);
    work.sh(
      "git push -q origin topic; git switch -q main; git merge -q topic; git switch -qc other; echo text >README.md",
    );
    work.commit();
    expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F1" }] });
    expect(await work.json("findings")).toMatchObject({ findings: [{ id: "F1" }] });
  },
);

working("--base may name a commit that no remote has", async (work) => {
  expect(await work.json("gate", "--base", "HEAD")).toMatchObject({ code: 0 });
});

working("1,100 files pass in two halves, and Next: names the half that is left", async (work) => {
  for (let index = 0; index < 1100; index++) work.write(`src/half-${index % 2}/${index}.ts`, `${index}\n`);
  await work.approve("--path", "a.ts", "--path", "src/half-0");
  expect(await openGate(work)).toEqual(["codex-pane review --path src/half-1"]);
});

working("Next: leads through a change of over 2 MB, from any folder", async (work) => {
  for (const name of ["one", "t*o"]) work.write(`data/${name}.ts`, sourceLines(11_000, name.repeat(32)));
  const { error } = await work.json("gate", { cwd: `${work.repo}/data` });
  expect(error.next).toContain("--path ':(top,literal)data/one.ts'");
  expect(await openGate(work)).toHaveLength(2);
});

working("a small edit of a file that is too large to compare is named, and its Next: opens the gate", async (work) => {
  work.write("dump.sql", "insert into nothing;\n".repeat(1_000_000));
  work.sh(
    "git add dump.sql; git commit -qm dump; git push -q origin topic:main; git branch -f main; echo one >>dump.sql",
  );
  expect(await work.json("gate")).toMatchObject({
    unreviewed: ["dump.sql"],
    error: { next: "codex-pane gate --exclude dump.sql" },
  });
  expect(await work.json("gate", "--exclude", "dump.sql")).toMatchObject({ code: 0 });
});

const CONFLICTS = {
  rebase: "git rebase main",
  merge: "git merge main",
  "cherry-pick": "git cherry-pick main",
  revert: "git revert main",
  am: "git format-patch -1 --stdout main | git am -3",
};

for (const [command, line] of Object.entries(CONFLICTS)) {
  working(`in mid-${command} it says to finish that first`, async (work) => {
    await work.approve();
    work.sh(`git switch -q main; sed 's/a(10)/theirs/' a.ts >t; mv t a.ts; git commit -qam theirs; git push -q
      git switch -q topic; ! ${line}`);
    const { code, error } = await work.json("gate");
    expect(code).toBe(6);
    expect(error.next).toStartWith(`git ${command} --continue`);
    expect(await work.json("gate", "--head", "topic")).toMatchObject({ code: 0 });

    work.sh("git checkout -q HEAD a.ts");
    expect(await work.ok("report")).toMatch(/The gate is shut.*"gate":"shut"/s);
    expect(await work.ok("report", "--head", "topic")).toContain("The gate passes");
  });
}

working("for --head, Next: brings that commit into the working files", async (work) => {
  work.sh("git switch -q main; echo unfinished >>a.ts");
  const [next] = await openGate(work, "--head", "topic");
  expect(next).toStartWith("git stash && git switch topic && codex-pane review ");
});

working("a jj workspace in an ignored folder is refused, and a colocated one is not", async (work) => {
  work.sh("mkdir -p .jj spaces/one/.jj spaces/one/src; echo spaces >.git/info/exclude");
  for (const command of ["gate", "review"]) {
    const { code, stderr } = await work.cli(command, { cwd: `${work.repo}/spaces/one/src` });
    expect(code).toBe(1);
    expect(stderr).toContain("spaces/one is a jj workspace");
  }
  expect(await unreviewed(work)).toEqual(["a.ts"]);
});
