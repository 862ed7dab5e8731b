import { expect, test } from "bun:test";
import { applyEvent } from "../../src/review/core/fold.ts";
import { reduceLine } from "../../src/review/core/lines.ts";
import { select } from "../../src/review/core/select.ts";
import { finding } from "../support/answers.ts";
import { answered, claimed, file, fold, judged, present, SCOPE } from "../support/ledgers.ts";

const [A1, A2, B1, C1] = [file("a.ts", "a1"), file("a.ts", "a2"), file("b.ts", "b1"), file("c.ts", "c1")];
const ELSEWHERE = { label: "other" };
const ON_NEW_BASE = { start: "newer" };
const LINES = ["total = price * count;", "charge(card, total);", "send(receipt, customer);"];
const samples = { "a.ts": LINES.map((line) => reduceLine(`+${line}`)) };
const cited = { F1: { line: samples["a.ts"][1] } };
const OPEN = judged("x.1", [A1], { raises: ["F1"], head: "tip", samples });
const CITING = judged("x.1", [A1], { raises: ["F1"], samples, cited });
const CLEAN = judged("x.1", [A1], { samples });
const REPLACING = judged("x.1", [A1], {
  samples: { "a.ts": ["-the first old line", "-the second old line", "+our new line"] },
});
const PLAN = judged("p.1", [file("/plan.md", "p1")], { raises: ["F1"], scope: { ...SCOPE, kind: "plan" } });
const twoFiles = (path) => judged("x.1", [A1, B1], { raises: [finding("F1", { file: path })], samples });
const adding = (...adds) => present([A2], { ...ELSEWHERE, adds });

test.each([
  ["it was reviewed on this branch, and its file is touched", OPEN, present([A2]), true],
  ["it was reviewed on this branch, and the change is empty", OPEN, present([]), true],
  ["it was reviewed on this branch, and its file is moved", OPEN, present([{ ...A1, path: "z.ts" }]), true],
  ["it was reviewed on this branch, which now has other work", OPEN, present([B1]), false],
  ["another branch only touches its file", OPEN, adding("something(else);"), false],
  ["the change has one of its commits", OPEN, present([A2], { ...ELSEWHERE, commits: ["tip"] }), true],
  ["the change has its file's version", OPEN, present([A1], ELSEWHERE), true],
  ["the change has its file's patch", OPEN, present([{ ...A1, before: "new", after: "rebased" }], ELSEWHERE), true],
  ["the change has two of its three lines", OPEN, adding(LINES[0], LINES[2]), true],
  ["the change has one of its three lines", OPEN, adding(LINES[0]), false],
  [
    "a formatter has broken up its lines",
    OPEN,
    adding("total =", "  price*count", "charge(", "card,", "total,", ")"),
    true,
  ],
  ["its lines are in a file of another name", OPEN, present([C1], { ...ELSEWHERE, adds: LINES }), true],
  [
    "the change has longer words that begin alike",
    OPEN,
    adding("total = price * counter;", "charge(card, totals);"),
    false,
  ],
  [
    "other work replaces the same lines",
    REPLACING,
    adding("-the first old line", "-the second old line", "their line"),
    false,
  ],
  ["the change adds only the line that a finding cites", CITING, adding(LINES[1]), true],
  ["the change removes that line", CITING, adding(`-${LINES[1]}`), false],
  ["the call claims one of its findings", OPEN, present([B1], { ...ELSEWHERE, claims: ["F1"] }), true],
  ["other work shares a file that has no finding", twoFiles("a.ts"), present([B1, C1], ELSEWHERE), false],
  ["other work shares the file of its finding", twoFiles("b.ts"), present([B1, C1], ELSEWHERE), true],
  [
    "it is clean, and a line of it is left after a rebase",
    CLEAN,
    present([A2], { ...ON_NEW_BASE, adds: [LINES[0]] }),
    true,
  ],
  ["it is clean, and its lines have left the change", CLEAN, present([A2], ON_NEW_BASE), false],
  ["it blocks, and its lines have left the change", OPEN, present([A2], ON_NEW_BASE), true],
  [
    "its finding is accepted, and its lines have left",
    [OPEN, claimed("F1", "accepted"), { type: "rejudged", loop: "x", verdict: "clean" }],
    present([A2], ON_NEW_BASE),
    false,
  ],
  ["it blocks, and is merged where there is no base", OPEN, present([], { ...ELSEWHERE, merged: ["tip"] }), true],
  ["it has ended", [CLEAN, { type: "ended", loop: "x", why: "over" }], present([A1]), false],
  ["it is a plan, on its branch", PLAN, present([B1]), true],
  ["it is a plan, on another branch", PLAN, present([], ELSEWHERE), false],
])("whether a loop applies when %s", (_, events, change, applies) => {
  expect(select(fold(events), change).loops).toHaveLength(Number(applies));
});

const stacked = (fault) => [
  judged("x.1", [B1]),
  judged("x.2", [A1, B1], { label: "top", raises: [finding("F1", fault)], samples }),
];

test.each([
  ["its own branch lacks its file", {}, present([B1], { label: "top" }), true],
  ["the branch beneath lacks its file", {}, present([B1]), false],
  ["the branch beneath changes its file in another way", {}, present([A2, B1]), false],
  ["the branch beneath has the lines of its file", {}, present([A2, B1], { adds: LINES }), true],
  ["the branch beneath claims it", {}, present([B1], { claims: ["F1"] }), true],
  ["it cites no changed file", { file: "caller.ts" }, present([B1]), true],
])("whether a finding from the upper branch of a stack applies when %s", (_, fault, change, applies) => {
  expect(select(fold(stacked(fault)), change).objections).toHaveLength(Number(applies));
});

const missed = (fault) => [
  judged("x.1", [A1, B1]),
  judged("y.1", [A2, B1], { beside: ["x"], raises: [finding("F1", fault)] }),
];
const A3 = file("a.ts", "a3");

test.each([
  ["a blocking finding", missed(), [A1, A2, B1]],
  ["a P1 judgment", missed({ kind: "judgment" }), [A1, A2, B1]],
  ["a P2 judgment", missed({ kind: "judgment", severity: "P2" }), []],
  ["a finding of other work", [judged("x.1", [B1]), judged("y.1", [A2, C1], { raises: ["F1"] })], [A2]],
  ["a finding and its fix", [missed(), judged("y.2", [A3, B1], { fixed: ["F1"], mayClose: ["F1"] })], [A1, A2]],
  ["a finding and a clean verdict that knew of it", [missed(), judged("z.1", [A1], { knew: ["F1"] })], [A2, B1]],
  ["a finding and a clean verdict that did not", [missed(), judged("z.1", [A1], { knew: [] })], [A1, A2, B1]],
])("which approvals are cancelled after %s", (_, events, cancelled) => {
  const isCancelled = (change) => select(fold(events), present([change], ELSEWHERE)).cancellers.length > 0;
  expect([A1, A2, A3, B1, C1].filter(isCancelled)).toEqual(cancelled);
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
