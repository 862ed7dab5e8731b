import { expect, test } from "bun:test";
import { gate } from "../../src/review/core/gate.ts";
import { finding, judgment } from "../support/answers.ts";
import { answered, begun, claimed, file, fold, judged, present, SCOPE } from "../support/ledgers.ts";

const [HALF, RATE, MENDED] = [file("half.sh", "h1"), file("rate.sh", "r1"), file("half.sh", "h2")];
const raising = (raised, options) => judged("x.1", [HALF], { raises: [raised], ...options });
const FAULTY = raising(finding("F1"));
const FIXED_ELSEWHERE = [FAULTY, judged("x.2", [HALF, RATE], { fixed: ["F1"] })];
const hold = (events) => [events, claimed("F1", "held"), judged("x.2", [HALF], { mustAddress: ["F1"] })];
const LOST = { type: "failed", loop: "x", round: "x.1", failure: { is: "lost" } };

function judge(events, files, { approved = files, prose = [], ...more } = {}) {
  const pathsOf = (changes) => new Set(changes.map(({ path }) => path));
  return gate(fold(events), { ...present(files, more), approved: pathsOf(approved), prose: pathsOf(prose) });
}

test.each([
  ["all is approved", [], [HALF], {}],
  ["what is not approved is prose", [], [HALF], { approved: [], prose: [HALF] }],
  ["a finding is about other work", FAULTY, [RATE], { label: "other" }],
  ["a finding is accepted", [FAULTY, claimed("F1", "accepted")], [HALF], {}],
  ["a judgment is held", hold(raising(judgment("F1"))), [HALF], {}],
  ["a finding is below --until", raising(finding("F1", { severity: "P3" }), { until: "P2" }), [HALF], {}],
  ["a finding is about a plan", raising(finding("F1"), { scope: { ...SCOPE, kind: "plan" } }), [HALF], {}],
  ["an answer cannot come", [begun("x.1", [HALF]), LOST], [HALF], {}],
  ["a fix is there", FIXED_ELSEWHERE, [HALF, RATE], {}],
  [
    "a round has found it clean without its fix",
    [FIXED_ELSEWHERE, judged("y.1", [HALF], { undone: ["x.2 rate.sh"] })],
    [HALF],
    {},
  ],
])("the gate passes when %s", (_, events, files, options) => {
  expect(judge(events, files, options).isPassed).toBe(true);
});

test.each([
  ["a file is not approved", [], { approved: [] }, { unreviewed: ["half.sh"] }],
  ["the files are not known", [], { files: undefined }, { unreviewed: [] }],
  ["a finding stands, on any branch", FAULTY, { label: "other" }, { objections: [{ id: "F1" }] }],
  [
    "a finding's loop has ended",
    [FAULTY, { type: "ended", loop: "x", why: "replaced" }],
    {},
    { objections: [{ status: "abandoned" }] },
  ],
  ["an objective finding is held", hold(FAULTY), {}, { objections: [{ status: "held" }] }],
  ["an answer waits", begun("x.1", [HALF]), {}, { waiting: [{ id: "x" }] }],
  [
    "an answer has yet to be repaired",
    [begun("x.1", [HALF]), answered("x.1", { kind: "unreadable" })],
    {},
    { waiting: [{ id: "x" }] },
  ],
  ["a fix is left out", FIXED_ELSEWHERE, {}, { unreviewed: ["half.sh"], undone: ["rate.sh"] }],
  ["a fix is put back", [FAULTY, judged("x.2", [MENDED], { fixed: ["F1"] })], {}, { undone: ["half.sh"] }],
])("the gate is shut when %s", (_, events, options, why) => {
  expect(judge(events, [HALF], options)).toMatchObject({ isPassed: false, ...why });
});
