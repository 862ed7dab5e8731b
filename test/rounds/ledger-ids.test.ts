// An id never changes, and a new one is unique in the repository.
import { expect } from "bun:test";
import { closing, finding, listing } from "../support/answers.ts";
import { idsOf, NOTHING, P0, statusOf, working } from "../support/work.ts";

const ELSEWHERE = { title: "Another fault", file: "b.ts" };
const titlesById = ({ findings }) => Object.fromEntries(findings.map(({ id, title }) => [id, title]));
const numbered = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => finding(`F${first + index}`));

/** A finding on `topic`, and one on `other`, which is then checked out. The reviewer calls both F1. */
async function raiseOnTwoBranches(work) {
  const first = await work.raise(P0);
  work.startOtherWork("other");
  return [first, await work.raise(ELSEWHERE)];
}

working("a second branch's first finding has an id of its own", async (work) => {
  const [first, second] = await raiseOnTwoBranches(work);
  expect(second).not.toBe(first);
});

working("an id is not used again after its work has ended", async (work) => {
  const first = await work.raise(P0);
  await work.review(NOTHING, "--accept", `${first}=Known`);
  work.sh("git switch -q main; git merge -q topic; git push -q; git branch -qd topic");
  work.startOtherWork("other");
  expect(await work.raise(ELSEWHERE)).not.toBe(first);
});

working("two worktrees that are reviewed at once get different ids", async (work) => {
  const other = work.addWorktree("-b", "other", "main");
  work.edit(`${other}/b.ts`, "b(2)", "unrelated");
  const answer = listing(finding("F1", { file: null, line: null }));
  const results = await Promise.all([work.review(answer), work.review(answer, "--repo", other)]);
  expect(new Set(results.flatMap(idsOf)).size).toBe(2);
});

working("the reviewer is told of an id of its own that was not kept", async (work) => {
  const [, second] = await raiseOnTwoBranches(work);
  work.edit("b.ts", "b(3)", "more");
  const { sent } = await work.review(listing(finding(second, ELSEWHERE)));
  expect(second).toBe("F2");
  expect(sent[0]).toMatch(/\bF1\b/);
});

working("a reviewer that goes on using its own id does not close other work's finding", async (work) => {
  const [first] = await raiseOnTwoBranches(work);
  work.edit("b.ts", "b(3)", "more");
  work.commit();
  await work.review(closing({ F1: "fixed" }));
  work.sh("git switch -q topic");
  expect(statusOf(await work.json("findings"), first)).toBe("open");
});

working("findings keep their ids when their branches are merged, and the gate's Next settles both", async (work) => {
  const ids = await raiseOnTwoBranches(work);
  work.sh("git merge -q --no-edit topic");
  const gate = await work.json("gate");
  expect(titlesById(gate)).toEqual({ [ids[0]]: P0.title, [ids[1]]: ELSEWHERE.title });

  work.edit("a.ts", "bug", "mended");
  work.edit("b.ts", "unrelated", "mended");
  expect(await work.followNext(gate.error.next, NOTHING)).toMatchObject({ code: 0, verdict: "clean" });
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a reviewer that renumbers its list changes no id", async (work) => {
  const first = titlesById(await work.review(listing(...numbered(1, 3))));
  work.edit("a.ts", "bug", "mended");
  const renumbered = listing(finding("F1", { title: "Fault F3" }), finding("F2", { title: "Fault F2" }));
  const second = await work.review(renumbered);
  expect(titlesById(second)).toMatchObject(first);
  expect(statusOf(second, "F3")).toBe("open");
});

working("a closed finding's id is not given to another", async (work) => {
  await work.raise(P0);
  work.edit("a.ts", "bug", "mended");
  await work.review(closing({ F1: "fixed" }, finding("F2")), "--fixed", "F1");
  const result = await work.review(listing(finding("F2"), finding("F1", ELSEWHERE)));
  expect(titlesById(result)).toEqual({ F1: P0.title, F2: "Fault F2", F3: ELSEWHERE.title });
});

working("new findings keep their ids beside one that the reviewer keeps from the plan", async (work) => {
  await work.review(listing(...numbered(1, 5)), "--plan", work.writePlan());
  const settled = { F1: "fixed", F2: "fixed", F3: "fixed", F4: "fixed" };
  const result = await work.review(closing(settled, ...numbered(5, 22)), "--base", "main");
  expect(titlesById(result)).toMatchObject(titlesById({ findings: numbered(5, 22) }));
  expect(idsOf(result)).not.toContain("F23");
});

working("a fix may be claimed for a finding that the same call finds closed by an earlier round", async (work) => {
  const id = await work.raise(P0);
  work.edit("a.ts", "bug", "mended");
  await work.review({ text: closing({ [id]: "fixed" }), isLate: true });
  await work.finishTurn();
  expect(await work.review(NOTHING, "--fixed", id)).toMatchObject({ code: 0, verdict: "clean" });
});
