// A fix stays with what it fixed, and every proof of the work that ever reproduced runs before a clean verdict.
import { expect } from "bun:test";
import { closing, finding, listing } from "../support/answers.ts";
import { NOTHING, P0, PROVED, SOME_MOVES, statusOf, working } from "../support/work.ts";

/** The fault is in a.ts, and it is there until b.ts has a guard. */
const UNGUARDED = { ...P0, repro: { command: "grep -q guard b.ts || { echo unguarded; false; }", shows: "unguarded" } };

async function fixInOtherFile(work, fault) {
  const id = await work.raise(fault);
  work.edit("b.ts", "b(2)", "guard");
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ verdict: "clean" });
  expect(await work.json("gate")).toMatchObject({ code: 0 });
  return id;
}

async function fixInPlace(work, fault = PROVED) {
  const id = await work.raise(fault);
  work.edit("a.ts", "bug", "mended");
  work.commit();
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ verdict: "clean" });
  return id;
}

const LOSSES = {
  "put back": "git checkout -q b.ts",
  stashed: "git stash -q",
  "committed and reverted": "git commit -qam fix; git revert --no-edit HEAD",
  "left behind by a cherry-pick": "git commit -qam fix; git switch -qc copy main; git cherry-pick -x topic~",
  "left out of a merge": "git commit -qam fix; git switch -q main; git merge -q topic~",
};
for (const [name, loss] of Object.entries(LOSSES)) {
  working(`a proved fix in another file that is ${name} shuts the gate, and reopens its finding`, async (work) => {
    const id = await fixInOtherFile(work, UNGUARDED);
    work.sh(loss);
    expect(await work.json("gate")).toMatchObject({ code: 6 });

    const next = await work.review(NOTHING);
    expect(next).toMatchObject({ verdict: "needs-fixes" });
    expect(statusOf(next, id)).toBe("open");
    expect(await work.json("gate")).toMatchObject({ code: 6 });
  });

  working(`when a fix with no proof is ${name}, the rest needs a round`, async (work) => {
    await fixInOtherFile(work, P0);
    work.sh(loss);
    const gate = await work.json("gate");
    expect(gate.code).toBe(6);
    expect(gate.unreviewed).toEqual(["a.ts"]);
  });
}

working("a commit that leaves the fix out does not pass, and one with it does", async (work) => {
  await fixInOtherFile(work, UNGUARDED);
  expect(await work.json("gate", "--head", "HEAD")).toMatchObject({ code: 6 });
  work.commit();
  expect(await work.json("gate", "--head", "HEAD")).toMatchObject({ code: 0 });
});

working("a fix that is a new file, and is never added, does not pass with the commit", async (work) => {
  const id = await work.raise(P0);
  work.write("guard.ts", "guard();\n");
  await work.review(NOTHING, "--fixed", id);
  expect(await work.json("gate", "--head", "HEAD")).toMatchObject({ code: 6 });
});

working("a fix that deleted a file is lost when the file is put back", async (work) => {
  const id = await work.raise(P0);
  work.sh("rm b.ts");
  await work.review(NOTHING, "--fixed", id);
  work.sh("git checkout -q b.ts");
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("a fix of an early round stays with the change too", async (work) => {
  await work.review(listing(finding("F1", P0), finding("F2")));
  work.edit("b.ts", "b(2)", "guard");
  await work.review(listing(finding("F2")), "--fixed", "F1");
  work.edit("a.ts", "a(2)", "mended");
  expect(await work.review(NOTHING, "--fixed", "F2")).toMatchObject({ verdict: "clean" });
  work.sh("git checkout -q b.ts");
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

for (const back of ["git revert --no-edit HEAD", "git switch -q --detach HEAD~"]) {
  working(
    `bytes that were approved before their fault was found and fixed do not pass after: ${back}`,
    async (work) => {
      await work.approve();
      await fixInPlace(work, P0);
      work.sh(back);
      expect(await work.json("gate")).toMatchObject({ code: 6 });
    },
  );
}

working("the gate passes again when the fix comes back", async (work) => {
  await fixInOtherFile(work, UNGUARDED);
  work.sh("git stash -q");
  await work.json("gate");
  work.sh("git stash pop -q");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("the round that the rest needs asks the reviewer, and opens the gate", async (work) => {
  const id = await fixInOtherFile(work, P0);
  work.sh("git checkout -q b.ts");
  expect((await work.review(closing({ [id]: "withdrawn" }))).sent).not.toBeEmpty();
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a file that no fix changed can be left out", async (work) => {
  work.edit("b.ts", "b(2)", "optional");
  const id = await work.raise(P0);
  work.edit("a.ts", "bug", "mended");
  await work.review(NOTHING, "--fixed", id);
  work.sh("git checkout -q b.ts");
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

for (const [name, move] of Object.entries(SOME_MOVES)) {
  working(`an earlier loop's proof runs before a clean verdict, after ${name}`, async (work) => {
    work.edit("b.ts", "b(2)", "more");
    const id = await fixInPlace(work);
    work.sh(`git reset -q --soft main; git commit -qm all; ${move}`);
    work.edit("a.ts", "mended", "bug again");
    const next = await work.review(NOTHING);
    expect(next).toMatchObject({ verdict: "needs-fixes" });
    expect(statusOf(next, id)).toBe("open");
  });
}

for (const flags of [["--new"], ["--uncommitted"], ["--base", "main"]]) {
  working(`an earlier loop's proof runs before the verdict of review ${flags.join(" ")}`, async (work) => {
    await fixInPlace(work);
    work.edit("a.ts", "mended", "bug again");
    expect(await work.review(NOTHING, ...flags)).toMatchObject({ verdict: "needs-fixes" });
    expect(await work.json("gate")).toMatchObject({ code: 6 });
  });
}

working("a proof still runs two clean loops later", async (work) => {
  await fixInPlace(work);
  work.edit("b.ts", "b(2)", "more");
  await work.approve();
  work.edit("a.ts", "mended", "bug again");
  expect(await work.review(NOTHING)).toMatchObject({ verdict: "needs-fixes" });
});

for (const flags of [
  ["--accept", "F2=Known"],
  ["--until", "P1"],
]) {
  working(`an earlier loop's proof runs before ${flags[0]} makes a verdict clean`, async (work) => {
    await fixInPlace(work);
    work.edit("a.ts", "mended", "bug again");
    await work.review(listing(finding("F2", { severity: "P3" })));
    expect(await work.review(listing(finding("F2", { severity: "P3" })), ...flags)).toMatchObject({
      verdict: "needs-fixes",
    });
  });
}

const EXCUSED = {
  withdrawn: (work, id) => work.review(closing({ [id]: "withdrawn" }), "--held", `${id}=The proof is wrong`),
  accepted: (work, id) => work.review(NOTHING, "--accept", `${id}=Known`),
};
for (const [name, excuse] of Object.entries(EXCUSED)) {
  working(`the proof of a finding that is ${name} holds up no later verdict`, async (work) => {
    await excuse(work, await work.raise(PROVED));
    work.edit("b.ts", "b(2)", "more");
    expect((await work.review(NOTHING)).verdict).toStartWith("clean");
  });
}

working("the proof of an earlier loop's finding below --until holds up no verdict", async (work) => {
  await fixInPlace(work, { ...PROVED, severity: "P3" });
  work.edit("a.ts", "mended", "bug again");
  expect((await work.review(NOTHING, "--until", "P1")).verdict).toStartWith("clean");
});

working("the proof of other work holds up no verdict", async (work) => {
  await fixInOtherFile(work, UNGUARDED);
  work.commit();
  work.sh("git switch -qc other main");
  work.write("new.ts", "unrelated();\n");
  expect(await work.review(NOTHING)).toMatchObject({ verdict: "clean", findings: [] });
});

for (const [name, path, flags] of [
  ["a lock file", "yarn.lock", []],
  ["a file outside --path", "guard.ts", ["--path", "a.ts"]],
]) {
  working(`a fix that lay in ${name} is missed when that file is gone`, async (work) => {
    const id = await work.raise({
      ...P0,
      repro: { command: `test -e ${path} || { echo unguarded; false; }`, shows: "unguarded" },
    });
    work.write(path, "guard\n");
    expect(await work.review(NOTHING, "--fixed", id, ...flags)).toMatchObject({ verdict: "clean" });
    work.sh(`rm ${path}`);
    expect(await work.json("gate")).toMatchObject({ code: 6, error: { message: expect.stringContaining(path) } });
    expect(await work.review(NOTHING)).toMatchObject({ verdict: "needs-fixes" });
  });
}

working("a review against a nearer --base does not end the work that came before it", async (work) => {
  const id = await fixInPlace(work);
  work.write("later.ts", "later\n");
  await work.review(NOTHING, "--base", "HEAD");
  work.edit("a.ts", "mended", "bug");
  expect(await work.review(NOTHING)).toMatchObject({ verdict: "needs-fixes", findings: [{ id }] });
});
