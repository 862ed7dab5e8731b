import { expect, test } from "bun:test";
import { trendOf } from "../../src/review/core/trend.ts";
import { finding } from "../support/answers.ts";
import { claimed, file, fold, judged, proved, SCOPE } from "../support/ledgers.ts";

/** A round of one loop. Of the findings that it raises, those of `byFixes` are on a fix's line. */
function round(number, { byFixes = [], lines = 20, ...options } = {}) {
  const [[began, asked], answered, concluded] = judged(`a.${number}`, [file("a.ts", `v${number}`)], options);
  began.round.subject.lines = lines;
  concluded.record.subject.lines = lines;
  return [began, asked, { ...answered, onFixLines: byFixes }, concluded];
}

function trendAfter(events) {
  const { loops, findings } = fold(events);
  return trendOf(loops[0], findings);
}

const mild = (id, severity, more) => finding(id, { severity, ...more });
const threeRounds = (raises, options) => [round(1, { raises }), round(2), round(3, options)];

test("a first round has no trend", () => {
  expect(trendAfter(round(1, { raises: ["F1"] }))).toBeNull();
});

test.each([
  [
    "only the latest round's findings are counted",
    [
      round(1, { raises: ["F1", "F2"] }),
      round(2, { raises: ["F3"], fixed: ["F1"] }),
      round(3, { raises: ["F3", "F4", "F5"], byFixes: ["F3", "F5"], fixed: ["F2"], lines: 26 }),
    ],
    { new: 2, madeByFixes: 1, closed: 1, grownBy: 6 },
  ],
  ["a change can shrink", [round(1), round(2, { lines: 15 })], { grownBy: -5 }],
  [
    "a wider scope is no growth",
    [round(1, { raises: ["F1"], scope: { ...SCOPE, paths: ["a.ts"] } }), round(2, { lines: 90 })],
    { grownBy: 0, warning: null },
  ],
  [
    "a finding that its proof has reopened is not closed",
    [round(1, { raises: ["F1"] }), proved("F1"), round(2, { fixed: ["F1"] }), proved("F1")],
    { closed: 0 },
  ],
])("%s", (_, events, expected) => {
  expect(trendAfter(events)).toMatchObject(expected);
});

test.each([
  ["P2 and P3", threeRounds([mild("F1", "P3"), mild("F2", "P2")]), "P1"],
  ["P3 alone", threeRounds([mild("F1", "P3")]), "P2"],
  ["P3 in round 2", [round(1, { raises: [mild("F1", "P3")] }), round(2)], null],
  ["P1 and P3", threeRounds([mild("F1", "P3"), "F2"]), null],
  ["P3 with a reproduced proof", [threeRounds([mild("F1", "P3")]), proved("F1")], null],
  ["P3 with a proof that still fails", [threeRounds([mild("F1", "P3")]), proved("F1", "still-fails")], null],
  ["P3 beside an accepted P1", [threeRounds([mild("F1", "P3"), "F2"]), claimed("F2", "accepted")], "P2"],
  ["P3 that is below --until already", threeRounds([mild("F1", "P3")], { until: "P2" }), null],
  ["no finding", threeRounds([]), null],
])("the --until that ends a loop with %s", (_, events, until) => {
  expect(trendAfter(events).endsWithUntil).toBe(until);
});

const byFix = (number) => round(number, { raises: [`F${number}`], byFixes: [`F${number}`] });
const FIRST = round(1, { raises: ["F1"] });

test.each([
  ["fixes made findings in one round", [FIRST, byFix(2)], null],
  ["fixes made findings in two rounds running", [FIRST, byFix(2), byFix(3)], "fixes-make-findings"],
  ["a round lay between two such", [FIRST, byFix(2), round(3), byFix(4)], null],
  ["the change has nearly doubled", [FIRST, round(2, { lines: 39 })], null],
  ["the change has doubled", [FIRST, round(2, { lines: 40 })], "doubled"],
  ["two lines have become six", [round(1, { raises: ["F1"], lines: 2 }), round(2, { lines: 6 })], null],
  ["it has doubled, and nothing blocks", [FIRST, round(2, { lines: 40, fixed: ["F1"] })], null],
])("the warning when %s", (_, events, warning) => {
  expect(trendAfter(events).warning).toBe(warning);
});
