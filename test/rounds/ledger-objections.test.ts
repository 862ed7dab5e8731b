// An objection outranks an approval, wherever the change goes, and so does an answer that nobody has collected.
import { expect } from "bun:test";
import { finding, listing } from "../support/answers.ts";
import { idsOf, MOVES, NOTHING, P0, working } from "../support/work.ts";

/** The change is approved, and then a second look at the same bytes finds a fault. */
async function approveThenObject(work, fault = P0, ...args) {
  await work.approve();
  return work.raise(fault, "--focus", "once more", ...args);
}

async function expectShutBy(work, id, ...args) {
  const gate = await work.json("gate", ...args);
  expect(gate.code).toBe(6);
  expect(idsOf(gate)).toContain(id);
}

for (const [name, move] of Object.entries(MOVES)) {
  working(`a P0 in approved bytes shuts the gate after ${name}`, async (work) => {
    const id = await approveThenObject(work);
    work.sh(move);
    await expectShutBy(work, id);
    expect(await work.json("findings", "--fail-on", "P0")).toMatchObject({ code: 6 });
  });
}

working("a P0 in approved bytes shuts the gate in another worktree", async (work) => {
  const id = await approveThenObject(work);
  await expectShutBy(work, id, "--repo", work.addWorktree("--detach", "topic"));
});

working("a P0 shuts the gate for its commit when no branch is left at it", async (work) => {
  const id = await approveThenObject(work);
  const commit = work.sh("git rev-parse HEAD");
  work.sh("git switch -q main; git branch -qD topic");
  await expectShutBy(work, id, "--head", commit);
});

working("a P0 that a commit's loop found shuts the gate on a detached HEAD", async (work) => {
  const id = await approveThenObject(work, P0, "--commit", "HEAD");
  work.sh("git switch -q --detach");
  await expectShutBy(work, id);
});

working("an approval from before the change reached this branch does not outrank its P0", async (work) => {
  await work.approve();
  work.sh("git switch -qc copy main; git cherry-pick -x topic");
  const id = await work.raise(P0, "--focus", "once more");
  work.sh("git switch -q topic");
  await expectShutBy(work, id);
});

working("a P0 stays with the bytes that it was raised on when its loop goes on with others", async (work) => {
  const id = await approveThenObject(work);
  work.sh("git switch -qc other");
  work.edit("a.ts", "a(11)", "more");
  work.commit();
  await work.review(listing(finding(id, P0)));
  work.sh("git switch -q topic");
  await expectShutBy(work, id);
});

working("a P0 stays with the bytes that it was raised on when a new loop lists it again", async (work) => {
  const id = await approveThenObject(work);
  work.edit("a.ts", "a(11)", "more");
  work.sh("git commit -qa --amend -m amended");
  await work.review(listing(finding(id, P0)), "--new");
  work.sh("git switch -q --detach HEAD@{1}");
  await expectShutBy(work, id);
});

working("the bytes that a P0 was raised on need a round when another branch has fixed it", async (work) => {
  const id = await approveThenObject(work);
  work.sh("git switch -qc other");
  work.edit("a.ts", "bug", "mended");
  work.commit();
  await work.approve("--fixed", id);
  work.sh("git switch -q topic");
  expect(await work.json("gate")).toMatchObject({ code: 6, unreviewed: ["a.ts"] });
});

for (const move of ["true", "git switch -qc other", "git switch -q --detach", "git branch -m renamed"]) {
  working(`a P0 outlasts --new with a silent reviewer, and then: ${move}`, async (work) => {
    const id = await work.raise(P0);
    await work.review(NOTHING, "--new");
    work.sh(move);
    await expectShutBy(work, id);
  });
}

for (const flags of [[], ["--base", "main"], ["--commit", "HEAD"]]) {
  working(`a silent review ${flags.join(" ")} of a copy of the change does not open the gate`, async (work) => {
    const id = await work.raise(P0);
    work.sh("git switch -qc copy main; git cherry-pick -x topic");
    await work.review(NOTHING, ...flags);
    await expectShutBy(work, id);
  });
}

working("the gate names the finding in words too", async (work) => {
  const id = await approveThenObject(work);
  work.sh("git switch -q --detach");
  const { stdout, stderr } = await work.cli("gate");
  expect(stdout).toContain(P0.title);
  expect(stderr).toMatch(new RegExp(`Next: .*\\b${id}\\b`));
});

working("an objective finding that is only held shuts the gate on a detached HEAD", async (work) => {
  const id = await approveThenObject(work);
  await work.review(listing(finding(id, P0)), "--held", `${id}=It cannot happen`);
  work.sh("git switch -q --detach");
  await expectShutBy(work, id);
});

const SETTLED = {
  accepted: [P0, (id) => ["--accept", `${id}=Known`]],
  "below --until": [{ severity: "P3" }, () => ["--until", "P1"]],
  "a held judgment": [{ kind: "judgment" }, (id) => ["--held", `${id}=A matter of taste`]],
};
for (const [name, [fault, flagsFor]] of Object.entries(SETTLED)) {
  working(`a finding that is ${name} does not shut the gate on a detached HEAD`, async (work) => {
    const id = await work.raise(fault);
    await work.review(listing(finding(id, fault)), ...flagsFor(id));
    work.sh("git switch -q --detach");
    expect(await work.json("gate")).toMatchObject({ code: 0 });
  });
}

/** Approved bytes get another round, whose call ends before the answer comes. */
async function leaveUncollected(work, answer) {
  await work.approve();
  expect(await work.review({ text: answer, isLate: true }, "--focus", "once more")).toMatchObject({ code: 3 });
}

for (const move of ["true", "git switch -q --detach", "git switch -q main; git merge -q topic"]) {
  working(`an answer that waits shuts the gate until it is collected, after: ${move}`, async (work) => {
    await leaveUncollected(work, listing(finding("F1", P0)));
    await work.finishTurn();
    work.sh(move);
    const gate = await work.json("gate");
    expect(gate.code).toBe(6);
    expect(gate.error.next).toMatch(/ findings\b/);

    expect(await work.followNext(gate.error.next)).toMatchObject({ verdict: "needs-fixes" });
    await expectShutBy(work, "F1");
  });
}

/** The work is pushed and another is begun, so only a gate that starts further back waits for the answer. */
async function leaveUncollectedBehindTheStart(work, answer) {
  await leaveUncollected(work, answer);
  work.sh("git push -q origin topic:main; git switch -qc next; git branch -qf main");
  work.edit("b.ts", "b(2)", "more");
  await work.approve("--new", "--reviewer", "claude");
  const { error } = await work.json("gate", "--base", "HEAD~1");
  expect(error.next).toBe("codex-pane findings");
  return error.next;
}

working("findings collects the answer that a gate with an earlier start waits for", async (work) => {
  const next = await leaveUncollectedBehindTheStart(work, listing(finding("F1", P0)));
  await work.finishTurn();
  expect(await work.followNext(next)).toMatchObject({ verdict: "clean", findings: [] });
  await expectShutBy(work, "F1", "--base", "HEAD~1");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("findings says so if the answer about other work has not come", async (work) => {
  const next = await leaveUncollectedBehindTheStart(work, NOTHING);
  expect(await work.follow(next)).toMatchObject({ code: 0, stderr: expect.stringContaining("about topic") });
});

working("a full path in an answer is taken from the worktree that it is about, whoever collects it", async (work) => {
  await leaveUncollected(work, listing(finding("F1", { ...P0, file: `${work.repo}/a.ts` })));
  await work.finishTurn();
  await work.json("findings", "--repo", work.addWorktree("--detach", "main"));
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ file: "a.ts" }] });
});

working("a round that still runs shuts the gate", async (work) => {
  await leaveUncollected(work, NOTHING);
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("the gate opens again once a clean answer is collected", async (work) => {
  await leaveUncollected(work, NOTHING);
  await work.finishTurn();
  expect(await work.json("findings")).toMatchObject({ verdict: "clean" });
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("findings ends a round whose answer cannot come, and the gate opens again", async (work) => {
  await leaveUncollected(work, listing(finding("F1", P0)));
  work.loseTurn();
  await work.json("findings");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("an answer that waits does not shut the gate for other work", async (work) => {
  work.startOtherWork("other");
  await work.approve();
  work.sh("git switch -q topic");
  await leaveUncollected(work, listing(finding("F1", P0)));
  work.sh("git switch -q other");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("the gate writes nothing, even where the loop has moved", async (work) => {
  await work.raise(P0);
  work.sh("git branch -m renamed");
  const before = work.storeFiles();
  await work.json("gate");
  expect(work.storeFiles()).toEqual(before);
});

working("a finding on an edit that takes a file back to the base shuts the gate", async (work) => {
  await work.approve();
  work.edit("b.ts", "b(10)", "guard");
  work.commit();
  work.edit("b.ts", "guard", "b(10)");
  const id = await work.raise(P0, "--uncommitted");
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});

working(
  "an unreadable answer about a commit of the local main is asked for again from the gate's base",
  async (work) => {
    await work.review({ text: "I have had a look.", isLate: true });
    await work.finishTurn();
    work.sh("git switch -q main; git merge -q topic; git switch -qc next");
    work.edit("b.ts", "b(2)", "more");
    work.commit();
    expect(await work.json("findings")).toMatchObject({ code: 4 });
    const { error } = await work.json("gate");
    expect(error.message).toContain("an answer could not be read");
    expect(error.next).toBe("codex-pane review --base origin/main");
    await work.followNext(error.next);
    expect(await work.json("gate")).toMatchObject({ code: 0 });
  },
);
