import { expect, test } from "bun:test";
import { decide, stampOf } from "../../src/review/core/decide.ts";
import { runId } from "../../src/review/core/proof.ts";
import { select } from "../../src/review/core/select.ts";
import { finding } from "../support/answers.ts";
import {
  answered,
  asked,
  begun,
  claimed,
  file,
  fold,
  judged,
  present,
  proofThat,
  proved,
  SCOPE,
  subjectOf,
} from "../support/ledgers.ts";

const [A1, A2] = [file("a.ts", "a1"), file("a.ts", "a2")];
const READING = { files: [{ path: "a.ts", whole: [{ id: "hunk", path: "a.ts", header: "", body: "" }], carried: [] }] };
const WITH_PROOF = finding("F1", { repro: { command: "test", shows: "wrong" } });
const FAULTY = judged("x.1", [A1], { raises: ["F1"] });
const PROVED = [judged("x.1", [A1], { raises: [WITH_PROOF] }), proved("F1")];
const FIRST = begun("x.1", [A1]);
const CLAIM = { mustAddress: ["F1"], claimedFixed: ["F1"] };
const UNREADABLE = { kind: "unreadable", reason: "no block", findsFault: true };
const second = (before, plan, answer) => [before, begun("x.2", [A2], plan), answered("x.2", answer)];
const verdict = (word, more) => ({ is: "conclude", record: { verdict: word, ...more } });
const sends = (purpose) => ({ is: "send", question: { purpose } });
const fails = (is) => ({ is: "fail", events: [{ failure: { is } }] });

/** The next step of a call of `review` on these files. With `own`, the call has begun that round. */
function next(
  events,
  { files = [A2], own, results = {}, running = [], hasClaimed = true, target, isFindings, ...said } = {},
) {
  const ledger = fold(events);
  const change = present(files);
  const aim = {
    loop: "x",
    replaces: [],
    scope: SCOPE,
    subject: subjectOf(files),
    key: "",
    stamp: stampOf(select(ledger, change)),
  };
  const review = {
    asked: { claims: [], images: [], isNew: false, runsProofs: true, ...said },
    target: { ...aim, ...target },
  };
  const call = {
    review: isFindings ? undefined : review,
    hasClaimed,
    own: own && { loop: own.split(".")[0], round: own },
    running: new Set(running),
    resultsOn: () =>
      new Map(
        ledger.findings.flatMap((each) =>
          results[each.key]
            ? [[runId(each), results[each.key] === "stale" ? "stale" : { proof: results[each.key] }]]
            : [],
        ),
      ),
    readingOf: () => READING,
  };
  return decide(ledger, call, change);
}

const FIXED = [{ id: "F1", as: "fixed", note: "" }];
const ACCEPTED = [{ id: "F1", as: "accepted", note: "later" }];

test.each([
  ["there is a change", [], {}, sends("brief")],
  ["there is none", [], { files: [] }, { is: "done", outcome: { is: "nothing-to-review" } }],
  ["the scope is too large", [], { target: { subject: undefined } }, { is: "done", outcome: { is: "too-large" } }],
  ["another caller has moved the work on", FAULTY, { target: { stamp: "" } }, { is: "retry", because: "ledger-moved" }],
  ["a claim is not on record", FAULTY, { claims: FIXED, hasClaimed: false }, { is: "claim", events: [{ id: "F1" }] }],
  ["a claimed fix has a proof", PROVED, { claims: FIXED }, { is: "prove", findings: [{ id: "F1" }] }],
  [
    "that proof fails",
    PROVED,
    { claims: FIXED, results: { F1: proofThat("reproduced") } },
    { outcome: { is: "refuted" } },
  ],
  [
    "that proof fails in another way",
    PROVED,
    { claims: FIXED, results: { F1: proofThat("still-fails") } },
    sends("brief"),
  ],
  [
    "that proof fails, and the claim has a note",
    PROVED,
    { claims: [{ ...FIXED[0], note: "documented" }], results: { F1: proofThat("reproduced") } },
    sends("brief"),
  ],
  ["a proof has no claim", PROVED, {}, { is: "prove", isResultOnly: true }],
  ["that proof passes", PROVED, { claims: FIXED, results: { F1: proofThat("passes") } }, sends("brief")],
  ["the call runs no proofs", PROVED, { claims: FIXED, runsProofs: false }, sends("brief")],
  [
    "only an acceptance is new",
    [FAULTY, claimed("F1", "accepted")],
    { files: [A1], claims: ACCEPTED },
    verdict("clean-with-recorded-disagreements"),
  ],
  ["the files are new too", [FAULTY, claimed("F1", "accepted")], { claims: ACCEPTED }, sends("brief")],
  ["another call's answer is due", FIRST, {}, { is: "collect" }],
  ["that turn is running", FIRST, { running: ["x.1"] }, { is: "collect", waits: true }],
  ["that turn is for the same call", FIRST, { running: ["x.1"], target: { key: "x.1" } }, { is: "join", round: "x.1" }],
  ["findings meets a running turn", FIRST, { isFindings: true, running: ["x.1"] }, { outcome: { is: "collected" } }],
  [
    "findings meets a round that needs a message",
    [FIRST, answered("x.1", UNREADABLE)],
    { isFindings: true },
    { outcome: { is: "collected" } },
  ],
])("before a call has a round, when %s", (_, events, options, step) => {
  expect(next(events, options)).toMatchObject(step);
});

const repairedAs = (answer) => [
  FIRST,
  answered("x.1", UNREADABLE),
  asked("x.1", 1, "repair"),
  answered("x.1", answer, { turn: 1 }),
];

test.each([
  ["lists nothing", [FIRST, answered("x.1")], verdict("clean")],
  ["lists a finding", [FIRST, answered("x.1", { findings: [finding("F1")] })], verdict("needs-fixes")],
  ["gives a proof", [FIRST, answered("x.1", { findings: [WITH_PROOF] })], { is: "prove" }],
  ["has not seen a hunk", [FIRST, answered("x.1", {}, { seenHunks: [] })], sends("unseen")],
  ["may have seen anything", [FIRST, answered("x.1", {}, { seenHunks: null })], verdict("clean", { unseen: null })],
  ["says that it did not review", [FIRST, answered("x.1", { kind: "not-reviewed" })], fails("not-read")],
  ["cannot be read", [FIRST, answered("x.1", UNREADABLE)], sends("repair")],
  ["cannot be read twice", repairedAs(UNREADABLE), fails("unreadable")],
  ["found fault, and is repaired to nothing", repairedAs({}), fails("unreadable")],
])("when the first answer %s", (_, events, step) => {
  expect(next(events, { own: "x.1" })).toMatchObject(step);
});

const CLOSES = { closed: [{ id: "F1", as: "fixed", why: "" }] };

test.each([
  ["is silent on a claimed fix", second(FAULTY, CLAIM), {}, verdict("clean")],
  ["doubts a claimed fix", second(FAULTY, CLAIM, { doubted: ["F1"] }), {}, sends("silence")],
  ["is silent with no claim", second(FAULTY, { mustAddress: ["F1"] }), {}, sends("silence")],
  ["closes a proved finding", second(PROVED, CLAIM, CLOSES), {}, { is: "prove" }],
  [
    "calls a failing proof outdated",
    second(PROVED, CLAIM, { closed: [{ ...CLOSES.closed[0], isProofOutdated: true }] }),
    { F1: proofThat("reproduced") },
    { is: "record", events: [{ proof: { status: "retired", stillShowed: true } }] },
  ],
  [
    "is silent on a flaky proof",
    second(PROVED, { ...CLAIM, flaky: ["F1"] }),
    { F1: proofThat("passes") },
    sends("silence"),
  ],
  ["closes it, and the proof passes", second(PROVED, CLAIM, CLOSES), { F1: proofThat("passes") }, verdict("clean")],
  [
    "closes it, and the proof fails",
    second(PROVED, CLAIM, CLOSES),
    { F1: proofThat("still-fails") },
    verdict("needs-fixes"),
  ],
  [
    "closes it, and the files have changed",
    second(PROVED, CLAIM, CLOSES),
    { F1: "stale" },
    verdict("needs-fixes", { isStale: true }),
  ],
])("when the second answer %s", (_, events, results, step) => {
  expect(next(events, { own: "x.2", results })).toMatchObject(step);
});

test("a proof of an earlier loop of the work runs before a clean verdict", () => {
  const earlier = [PROVED, proved("F1", "passes"), judged("x.2", [A1], { fixed: ["F1"] })];
  const events = [earlier, begun("y.1", [A2], { follows: ["x"] }), answered("y.1")];
  expect(next(events, { own: "y.1" })).toMatchObject({ is: "prove", findings: [{ id: "F1" }] });
});
