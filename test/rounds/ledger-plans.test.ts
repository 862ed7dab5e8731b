// A plan needs no clean verdict. Its findings never shut the gate, and the code's first round settles them.
import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { closing, finding, listing } from "../support/answers.ts";
import { NOTHING, statusOf, working } from "../support/work.ts";

const PREMISE = { severity: "P0", title: "The queue is not ordered", file: null, line: null };

/** Leaves a plan's loop at `needs-fixes` on a branch with no code yet. Returns the plan's path. */
async function challengePlan(work) {
  work.sh("git reset -q --hard main");
  const plan = work.writePlan();
  await work.raise(PREMISE, "--plan", plan);
  return plan;
}

const writeCode = (work) => work.edit("a.ts", "a(2)", "planned");

working("a plan's finding does not shut the gate for approved code", async (work) => {
  await work.approve();
  await work.raise(PREMISE, "--plan", work.writePlan());
  expect(await work.json("gate")).toMatchObject({ code: 0, findings: [] });
});

working("a plan's answer that waits does not shut the gate", async (work) => {
  await work.approve();
  await work.review({ text: listing(finding("F1", PREMISE)), isLate: true }, "--plan", work.writePlan());
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("--fail-on counts a plan's findings", async (work) => {
  await challengePlan(work);
  expect(await work.json("findings", "--fail-on", "P1")).toMatchObject({ code: 6 });
});

working("once the plan is deleted, the gate passes and nothing says that it is shut", async (work) => {
  rmSync(await challengePlan(work));
  const { stdout, stderr } = await work.cli("findings");
  expect(stdout + stderr).not.toMatch(/gate (is )?shut/);
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

for (const isDeleted of [false, true]) {
  working(`the code's first round is told of a${isDeleted ? " deleted" : ""} plan's findings`, async (work) => {
    const plan = await challengePlan(work);
    if (isDeleted) rmSync(plan);
    writeCode(work);
    const result = await work.review(closing({ F1: "fixed" }));
    expect(result.sent[0]).toContain(PREMISE.title);
    expect(result).toMatchObject({ verdict: "clean", files: ["a.ts"] });
    expect(await work.json("findings", "--fail-on", "P3")).toMatchObject({ code: 0 });
    expect(await work.json("gate")).toMatchObject({ code: 0 });
  });
}

working("a plan's finding that the reviewer finds in the code blocks the code, under its id", async (work) => {
  await challengePlan(work);
  writeCode(work);
  const result = await work.review(listing(finding("F1", { ...PREMISE, file: "a.ts", line: 3 })));
  expect(result).toMatchObject({ verdict: "needs-fixes" });
  expect(statusOf(result, "F1")).toBe("open");
  expect(await work.json("gate")).toMatchObject({ code: 6 });
});

working("a plan's finding of which the code's reviewer says nothing does not shut the gate", async (work) => {
  await challengePlan(work);
  writeCode(work);
  await work.review(NOTHING);
  expect(await work.json("gate")).toMatchObject({ code: 0 });
});

working("a later loop is not told of a plan's finding that was settled", async (work) => {
  await challengePlan(work);
  writeCode(work);
  await work.review(closing({ F1: "fixed" }));
  work.edit("a.ts", "a(3)", "more");
  const later = await work.review(NOTHING);
  expect(later).toMatchObject({ verdict: "clean" });
  expect(later.sent).toHaveLength(1);
});

working("a plan belongs to its branch", async (work) => {
  await challengePlan(work);
  work.startOtherWork("other");
  expect((await work.review(NOTHING)).sent[0]).not.toContain(PREMISE.title);
  expect(await work.json("findings", "--fail-on", "P3")).toMatchObject({ code: 0 });
  work.sh("git switch -q topic");
  expect(statusOf(await work.json("findings"), "F1")).toBe("open");
});

working("a clean plan approves no code", async (work) => {
  await work.approve("--plan", work.writePlan());
  expect(await work.json("gate")).toMatchObject({ code: 6, unreviewed: ["a.ts"] });
});

working("an empty plan leads back to the plan", async (work) => {
  const plan = work.write(`${work.root}/plan.md`, "\r\n");
  expect(await work.ok("review", "--plan", plan)).toContain(`\nNext: codex-pane review --plan ${plan} `);
});
