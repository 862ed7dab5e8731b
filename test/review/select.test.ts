import { expect, test } from "bun:test";
import { applyEvent } from "../../src/review/core/fold.ts";
import { select } from "../../src/review/core/select.ts";
import { finding } from "../support/answers.ts";
import { answered, claimed, file, fold, judged, present, SCOPE } from "../support/ledgers.ts";

const [A1, A2, B1, C1] = [file("a.ts", "a1"), file("a.ts", "a2"), file("b.ts", "b1"), file("c.ts", "c1")];
const ELSEWHERE = { label: "other" };
const OPEN = judged("x.1", [A1], { raises: ["F1"], head: "tip" });
const CLEAN = judged("x.1", [A1]);
const PLAN = judged("p.1", [file("/plan.md", "p1")], { raises: ["F1"], scope: { ...SCOPE, kind: "plan" } });
const twoFiles = (cited) => judged("x.1", [A1, B1], { raises: [finding("F1", { file: cited })] });
const onTop = (cited) =>
  judged("y.1", [A1, B1], { label: "top", follows: ["x"], raises: [finding("F1", { file: cited })] });

test.each([
  ["the change holds a file version of its", OPEN, present([A1], ELSEWHERE), ["x"]],
  ["the change holds a patch of its", OPEN, present([{ ...A1, before: "new", after: "rebased" }], ELSEWHERE), ["x"]],
  ["a commit of its own is in the change", OPEN, present([A2], { ...ELSEWHERE, commits: ["tip"] }), ["x"]],
  ["the call claims a finding of its", OPEN, present([B1], { ...ELSEWHERE, claims: ["F1"] }), ["x"]],
  ["its label is checked out, and a path of its is touched", OPEN, present([A2]), ["x"]],
  ["its label is checked out, and the change is empty", OPEN, present([]), ["x"]],
  ["its label is checked out, with other work", OPEN, present([B1]), []],
  ["another label touches a path of its", OPEN, present([A2], ELSEWHERE), []],
  ["it is clean, and the base holds it", CLEAN, present([A2], { inBase: [A1] }), []],
  ["it blocks, and the base holds it", OPEN, present([A2], { inBase: [A1] }), ["x"]],
  [
    "its finding is accepted, and the base holds it",
    [OPEN, claimed("F1", "accepted")],
    present([A2], { inBase: [A1] }),
    [],
  ],
  [
    "it blocks, and is merged where there is no base",
    OPEN,
    present([], { ...ELSEWHERE, hasBase: false, inBase: [A1] }),
    ["x"],
  ],
  [
    "a later loop of its work is here",
    [CLEAN, judged("y.1", [B1], { follows: ["x"] })],
    present([B1], ELSEWHERE),
    ["x", "y"],
  ],
  [
    "the base holds a later loop of its work",
    [CLEAN, judged("y.1", [A2], { follows: ["x"] })],
    present([], { inBase: [A2] }),
    [],
  ],
  ["its work is over", [CLEAN, { type: "ended", loop: "x", why: "over" }], present([A1]), []],
  ["a branch on top has a finding about its own file", [CLEAN, onTop("b.ts")], present([A1]), ["x"]],
  ["a branch on top has a finding about this one's file", [CLEAN, onTop("a.ts")], present([A1]), ["x", "y"]],
  ["other work shares a file that has no finding", twoFiles("a.ts"), present([B1, C1], ELSEWHERE), []],
  ["other work shares the file of its finding", twoFiles("b.ts"), present([B1, C1], ELSEWHERE), ["x"]],
  ["a part of it is split off", twoFiles("a.ts"), present([B1], ELSEWHERE), ["x"]],
  ["its label is checked out, and its file is moved", OPEN, present([{ ...A1, path: "z.ts" }]), ["x"]],
  ["it is a plan, under its label", PLAN, present([B1]), ["p"]],
  ["it is a plan, under another label", PLAN, present([], ELSEWHERE), []],
])("which loops are here when %s", (_, events, change, ids) => {
  expect(select(fold(events), change).loops.map(({ id }) => id)).toEqual(ids);
});

const STACKED = [judged("x.1", [B1]), judged("x.2", [A1, B1], { label: "top", raises: ["F1"] })];

test.each([
  ["its own branch lacks its file", present([B1], { label: "top" }), ["F1"]],
  ["a new branch lacks its file", present([B1], ELSEWHERE), ["F1"]],
  ["the branch beneath has its file", present([A2, B1]), ["F1"]],
  ["the branch beneath lacks its file", present([B1]), []],
  ["the branch beneath lacks its file, and claims it", present([B1], { claims: ["F1"] }), ["F1"]],
  ["the base of the branch beneath holds its file", present([B1], { inBase: [A1] }), ["F1"]],
])("which findings of a loop that has gone on to a branch on top object when %s", (_, change, ids) => {
  expect(select(fold(STACKED), change).objections.map(({ id }) => id)).toEqual(ids);
});

test("an event leaves the ledger that it is applied to as it was", () => {
  const ledger = fold(OPEN);
  const before = structuredClone(ledger);
  const events = [
    claimed("F1", "held"),
    answered("x.1", { findings: [finding("F1")] }),
    ...judged("x.2", [A2], { fixed: ["F1"] }).flat(),
  ];
  expect(events.reduce(applyEvent, ledger).findings).toMatchObject([{ status: "fixed" }]);
  expect(ledger).toEqual(before);
});
