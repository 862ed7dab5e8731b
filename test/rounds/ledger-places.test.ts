// A loop goes where its work goes, and nowhere else: when it is here, when it sleeps, and when its work ends.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { idsOf, MOVES, NOTHING, P0, PROVED, statusOf, working } from "../support/work.ts";

const PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now";
const SAID = ["--intent", "Retry uploads", "--non-goals", "Resuming them"];

/** A plain review is the loop's second round, and the reviewer is told of the finding. */
async function expectToGoOn(work, id) {
  const next = await work.review(listing(finding(id, P0)));
  expect(next).toMatchObject({ verdict: "needs-fixes", round: 2 });
  expect(idsOf(next)).toEqual([id]);
  expect(next.sent[0]).toContain(P0.title);
}

/** The present change is reviewed as if the other loop were not there. */
async function expectToBeApart(work, ...args) {
  const next = await work.review(NOTHING, ...args);
  expect(next).toMatchObject({ verdict: "clean", round: 1, findings: [], abandoned: [] });
  expect(next.sent[0]).not.toContain(P0.title);
  expect(next.sent[0]).not.toContain("Retry uploads");
  expect(next.sent[0]).not.toContain("Resuming them");
  expect(await work.json("gate", ...args)).toMatchObject({ code: 0 });
  return next;
}

for (const [name, move] of Object.entries(MOVES)) {
  working(`a loop goes on after ${name}`, async (work) => {
    const id = await work.raise(P0);
    work.sh(move);
    await expectToGoOn(work, id);
  });
}

for (const [name, after] of Object.entries({ "an edit": "true", "another commit": "git commit -qam more" })) {
  working(`a loop goes on after a cherry-pick onto a newer base, and ${name} that hides its patch`, async (work) => {
    const id = await work.raise(P0);
    work.sh(MOVES["a cherry-pick onto a newer base"]);
    work.edit("a.ts", "a(11)", "more");
    work.sh(after);
    await expectToGoOn(work, id);
  });
}

working("a loop goes on after a rebase in a clone that lacks the old versions of its file", async (work) => {
  work.sh(`git -C ../remote config uploadpack.allowFilter true; git push -q origin topic
    git clone -q --filter=blob:none -b topic "file://$PWD/../remote" ../thin`);
  const thin = ["--repo", `${work.root}/thin`];
  const id = await work.raise(P0, ...thin);
  work.sh("git switch -q main; for n in 1 2 3; do echo $n >>a.ts; git commit -qam $n; done; git push -q");
  work.sh("git fetch -q; git reset -q --hard origin/main; git cherry-pick origin/topic", thin[1]);
  expect(await work.review(listing(finding(id, P0)), ...thin)).toMatchObject({ verdict: "needs-fixes", round: 2 });
});

working("a stash of other files does not keep a finding from the reviewer", async (work) => {
  const id = await work.raise(P0);
  work.sh("echo aside >>b.ts; git stash -q");
  work.edit("a.ts", "a(2)", "more");
  await expectToGoOn(work, id);
});

working("a finding stands when main renames its file", async (work) => {
  const id = await work.raise(P0);
  work.they("git mv a.ts z.ts; git commit -qm renamed; git push -q");
  work.sh("git pull -q --rebase origin main");
  expect(await work.review(NOTHING)).toMatchObject({ verdict: "needs-fixes", round: 2 });
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
  work.edit("z.ts", "bug", "mended");
  await work.approve("--fixed", id);
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a finding stands when its new file is moved", async (work) => {
  work.sh("git switch -qc new main; echo 'bug();' >new.ts");
  const id = await work.raise({ ...P0, file: "new.ts" });
  work.sh("mkdir lib; mv new.ts lib");
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});

working("a proved finding is fixed on a detached HEAD", async (work) => {
  const id = await work.raise(PROVED);
  work.sh("git switch -q --detach");
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ verdict: "needs-fixes", sent: [] });

  work.edit("a.ts", "bug", "mended");
  const last = await work.review(NOTHING, "--fixed", id);
  expect(last).toMatchObject({ verdict: "clean", round: 2, findings: [{ id, proof: { status: "passes" } }] });
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a claim brings a loop here, though nothing else does", async (work) => {
  const id = await work.raise(P0);
  work.startOtherWork("other");
  expect(statusOf(await work.review(NOTHING, "--fixed", id), id)).toBe("fixed");
});

working("one file version of its last round brings a loop here", async (work) => {
  work.write("new.ts", "more();\n");
  work.commit();
  const id = await work.raise(P0);
  work.sh("git switch -qc other main; git checkout topic -- a.ts");
  await expectToGoOn(work, id);
});

working("a commit of its own brings a loop here, though every line has been rewritten", async (work) => {
  const id = await work.raise(P0);
  work.sh("git switch -q --detach; git branch -qD topic");
  work.edit("a.ts", "bug", "rewritten");
  await expectToGoOn(work, id);
});

for (const [place, start] of Object.entries({ "its branch": "true", "a detached HEAD": "git switch -q --detach" })) {
  working(`on ${place}, a loop is here for another change to one of its paths`, async (work) => {
    work.sh(start);
    const id = await work.raise(P0);
    work.sh("git reset -q --hard main");
    work.edit("a.ts", "a(2)", "otherwise");
    await expectToGoOn(work, id);
  });

  working(`on ${place}, a loop is here while the change is empty`, async (work) => {
    work.sh(`${start}; git reset -q main`);
    const id = await work.raise(P0);
    work.sh("git stash -q");
    const empty = await work.review(NOTHING);
    expect(empty).toMatchObject({ verdict: "nothing-to-review", sent: [] });
    expect(statusOf(empty, id)).toBe("open");
  });

  working(`on ${place}, a loop sleeps beside a change to other paths, and wakes with its own`, async (work) => {
    work.sh(`${start}; git reset -q main`);
    const id = await work.raise(P0, ...SAID);
    work.sh("git stash -q");
    work.edit("b.ts", "b(2)", "unrelated");
    await expectToBeApart(work);

    work.sh("git checkout -q b.ts; git stash pop -q");
    await expectToGoOn(work, id);
  });
}

working("two unrelated commits, each on a detached HEAD, are apart", async (work) => {
  work.sh("git switch -q --detach");
  await work.raise(P0, ...SAID);
  work.sh("git switch -q --detach main");
  work.edit("b.ts", "b(2)", "unrelated");
  work.commit();
  await expectToBeApart(work);
});

working("detached HEADs of two worktrees are apart, though they change one path", async (work) => {
  work.sh("git switch -q --detach");
  await work.raise(P0, ...SAID);
  const other = work.addWorktree("--detach", "main");
  work.edit(`${other}/a.ts`, "a(2)", "unrelated");
  await expectToBeApart(work, "--repo", other);
});

working("another branch's change to the same path is apart", async (work) => {
  await work.raise(P0, ...SAID);
  work.sh("git switch -qc other main");
  work.edit("a.ts", "a(2)", "unrelated");
  await expectToBeApart(work);
});

working("a loop sleeps on another branch whose change is empty", async (work) => {
  await work.raise(P0);
  work.sh("git switch -q main");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
  expect(await work.json("findings", "--fail-on", "P3")).toMatchObject({ code: 0 });
});

for (const freeing of ["git branch -qD topic", "git branch -m topic kept"]) {
  working(`other work under the same name inherits nothing after: ${freeing}`, async (work) => {
    await work.raise(P0, ...SAID, "--exclude", "b.ts", "--until", "P1");
    work.sh(`git switch -q main; ${freeing}`);
    work.startOtherWork("topic");
    expect(await expectToBeApart(work)).toMatchObject({ files: ["b.ts"], until: null });
  });
}

working("a sleeping loop is as it was when its branch comes back", async (work) => {
  const id = await work.raise(P0);
  work.startOtherWork("other");
  await work.approve();
  work.sh("git switch -q topic");
  await expectToGoOn(work, id);
});

const LANDINGS = {
  "a fast-forward": "git merge -q topic",
  "a merge": "git merge -q --no-ff --no-edit topic",
  "a squash": "git merge -q --squash topic; git commit -qm squashed",
};
for (const [name, landing] of Object.entries(LANDINGS)) {
  working(`work ends once the base holds it by ${name}, and its intent and acceptances with it`, async (work) => {
    const id = await work.raise(P0, ...SAID);
    await work.review(NOTHING, "--accept", `${id}=Known`);
    work.sh(`git switch -q main; ${landing}; git push -q; git switch -qC topic`);
    work.edit("a.ts", "a(2)", "later");
    await expectToBeApart(work);
  });
}

working("work on main ends when it is pushed, and its proofs with it", async (work) => {
  work.sh("git switch -q main; git merge -q topic");
  const id = await work.raise(PROVED, ...SAID);
  work.edit("a.ts", "bug", "mended");
  await work.review(NOTHING, "--fixed", id);
  work.commit();
  work.sh("git push -q");
  work.edit("a.ts", "a(2)", "debugger");
  await expectToBeApart(work);
});

for (const pull of ["--rebase", "--no-rebase --no-edit"]) {
  working(`work of two commits ends when it is pushed after a pull ${pull}`, async (work) => {
    work.sh("git switch -q main; git merge -q topic");
    const id = await work.raise(P0, ...SAID);
    work.edit("a.ts", "bug", "mended");
    work.commit();
    await work.approve("--fixed", id);
    work.theyEdit("a.ts");
    work.sh(`git pull -q ${pull}; git push -q`);
    work.edit("a.ts", "a(2)", "later");
    await expectToBeApart(work);
  });
}

working("work that the base holds does not end while a finding blocks", async (work) => {
  const id = await work.raise(P0);
  work.sh("git switch -q main; git merge -q topic; git push -q; git switch -q topic");
  await work.review(NOTHING);
  expect(statusOf(await work.json("findings"), id)).toBe("open");
});

working("a finding on main can be accepted after a pull of 1,100 files", async (work) => {
  work.sh("git switch -q main; git merge -q topic");
  const id = await work.raise(P0);
  work.sh("git push -q; git switch -qc theirs");
  for (let index = 0; index < 1100; index++) work.write(`theirs/${index}.ts`, `theirs(${index});\n`);
  work.commit();
  work.sh("git push -q origin theirs:main; git switch -q main; git pull -q --ff-only");
  const accepted = await work.review(NOTHING, "--accept", `${id}=Known`);
  expect(accepted).toMatchObject({ code: 0 });
  expect(statusOf(accepted, id)).toBe("accepted");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

const FIRST_SIGHTS = {
  "nothing to review": (work) => work.review(NOTHING),
  "a clean verdict": (work) => work.approve("--uncommitted"),
  "an open loop": (work) => work.raise(P0),
};
for (const [name, look] of Object.entries(FIRST_SIGHTS)) {
  working(`review and gate work when the commit of first sight is amended and pruned, after ${name}`, async (work) => {
    work.sh("git switch -q main; git merge -q topic; git branch -qD topic; git remote remove origin");
    if (name !== "nothing to review") work.edit("a.ts", "a(2)", "first");
    await look(work);
    work.sh(`git commit -qa --amend -m amended; ${PRUNE}`);
    work.edit("a.ts", "a(3)", "second");
    const claims = name === "an open loop" ? ["--fixed", "F1"] : [];
    expect(await work.review(NOTHING, ...claims)).toMatchObject({ code: 0, verdict: "clean" });
    expect(await work.json("gate")).toMatchObject({ code: 0 });
  });
}
