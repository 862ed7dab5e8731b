// A base that `review --base` has named stays with its branch.
import { expect } from "bun:test";
import { followSteps } from "../support/push.ts";
import { NOTHING, P0, working } from "../support/work.ts";

/** Checks out a branch on top of `topic`, and gets it reviewed against `base`. */
async function reviewUpper(work, base = "topic") {
  work.sh("git switch -qc upper");
  work.edit("b.ts", "b(10)", "upper");
  work.commit();
  await work.approve("--base", base);
}

for (const [name, prepare] of Object.entries({
  pushed: (work) => work.sh("git push -q origin topic"),
  reviewed: (work) => work.approve(),
})) {
  working(
    `on top of a ${name} branch, the gate, the receipt and later reviews start at the named base`,
    async (work) => {
      await prepare(work);
      await reviewUpper(work);
      expect(await work.json("gate")).toMatchObject({ code: 0, covered: ["b.ts"] });
      const stdin = await work.ok("report");
      expect(await work.json("gate", "--base", "topic", "--receipt", "-", { stdin })).toMatchObject({ code: 0 });
      work.edit("b.ts", "b(2)", "more");
      expect(await work.review(NOTHING)).toMatchObject({ scope: "the branch against topic", files: ["b.ts"] });
    },
  );
}

working("it hides no commit that is neither pushed nor reviewed, and Next: leads on", async (work) => {
  await reviewUpper(work);
  const { unreviewed, error } = await work.json("gate");
  expect(unreviewed).toEqual(["a.ts"]);
  await followSteps(work, error.next, (step) => work.followNext(step));
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("it hides no blocking finding beneath it", async (work) => {
  work.sh("git push -q origin topic");
  const id = await work.raise(P0);
  await reviewUpper(work);
  expect(await work.json("gate")).toMatchObject({ code: 6, findings: [{ id }] });
});

working("the branch's own remote copy does not become its base", async (work) => {
  work.sh("git push -qu origin topic");
  work.edit("b.ts", "b(10)", "more");
  await work.approve("--base", "origin/topic");
  expect(await work.json("gate")).toMatchObject({ code: 6, unreviewed: ["a.ts"] });
});

working("round 1 names a pushed branch that is nearer than the default base", async (work) => {
  work.sh(
    "git push -q origin topic; git switch -qc upper; echo upper >>b.ts; git commit -qam upper; git push -q origin upper",
  );
  work.sh("echo more >>b.ts; git commit -qam more");
  expect((await work.cli("review", "--dry-run")).stderr).toContain("pass --base origin/topic.");
});

working("naming origin/main does not move the gate to a local main that is ahead of it", async (work) => {
  work.sh("git branch -f main; git switch -qc above");
  work.write("above.ts", "above();\n");
  work.sh("git add .; git commit -qm above");
  await work.approve("--base", "origin/main");
  work.sh("git push -q origin above");
  const stdin = await work.ok("report");
  expect((await work.json("gate", "--receipt", "-", "--base", "origin/main", { stdin })).receipt).toBe("passed");
});
