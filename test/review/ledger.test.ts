import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { foldLedger, isListed, verdictOf } from "../../src/review/ledger.ts";
import { identify, readRecord, withRecord } from "../../src/review/record.ts";
import { fenced, finding, listing } from "../support/answers.ts";
import { forAll, textOf } from "../support/property.ts";

const IDS = ["F1", "F2", "F3", "F4"];
const KINDS = { F1: "objective", F2: "objective", F3: "judgment", F4: "judgment" };
const scope = { kind: "uncommitted" };
const rounds = fc.array(
  fc.record({
    listed: fc.subarray(IDS),
    claims: fc.dictionary(fc.constantFrom(...IDS), fc.constantFrom("fixed", "held")),
  }),
  { minLength: 1, maxLength: 7 },
);

function toSteps(plays) {
  return plays.map(({ listed, claims }, index) => {
    const claimed = (claim) =>
      Object.fromEntries(IDS.filter((id) => claims[id] === claim).map((id) => [id, "because"]));
    const record = { kind: "round", round: index + 1, scope, fixed: claimed("fixed"), held: claimed("held") };
    return { record, answer: listing(...listed.map((id) => finding(id, { kind: KINDS[id] }))) };
  });
}

/** What the caller last said of a finding since Codex began to list it. */
function lastClaim(plays, id) {
  const last = plays.findLastIndex(({ listed }) => listed.includes(id));
  const gap = plays.findLastIndex(({ listed }, index) => index < last && !listed.includes(id));
  return plays.slice(gap + 2, last + 2).findLast(({ claims }) => claims[id])?.claims[id];
}

test("no finding is lost, and its status follows from Codex's last list and the caller's last word", async () => {
  await forAll(rounds, (plays) => {
    const statusOf = (id) => {
      if (plays.at(-1).listed.includes(id)) return lastClaim(plays, id) === "held" ? "held" : "open";
      return lastClaim(plays, id) === "fixed" ? "fixed" : "withdrawn";
    };
    const seen = IDS.filter((id) => plays.some(({ listed }) => listed.includes(id)));
    expect(foldLedger(toSteps(plays)).findings.map(({ id, status }) => [id, status])).toEqual(
      seen.map((id) => [id, statusOf(id)]),
    );
  });
});

test("the verdict is clean only if Codex lists nothing, or only held judgment calls", async () => {
  await forAll(rounds, (plays) => {
    const { listed } = plays.at(-1);
    const disagreed = listed.every((id) => KINDS[id] === "judgment" && lastClaim(plays, id) === "held");
    const unsettled = plays.length >= 5 ? "escalate" : "needs-fixes";
    expect(verdictOf(foldLedger(toSteps(plays)))).toBe(
      listed.length === 0 ? "clean" : disagreed ? "clean-with-recorded-disagreements" : unsettled,
    );
  });
});

test("a round with no verdict closes nothing, and its repair counts as its answer", async () => {
  const useless = fc.constantFrom(undefined, "All good!", fenced({ reviewed: false, findings: [] }));
  await forAll(rounds, useless, (plays, answer) => {
    const steps = toSteps(plays);
    const [earlier, last] = [steps.slice(0, -1), steps.at(-1)];
    const failed = [...earlier, { record: last.record, answer }];
    expect(foldLedger(failed)).toMatchObject({
      pending: {},
      round: earlier.length,
      findings: foldLedger(earlier)?.findings ?? [],
    });
    expect(foldLedger([...failed, { record: { kind: "repair" }, answer: last.answer }])).toEqual(foldLedger(steps));
  });
});

test("an earlier loop has no effect on a later one", async () => {
  await forAll(rounds, rounds, (first, second) => {
    expect(foldLedger([...toSteps(first), ...toSteps(second)])).toEqual(foldLedger(toSteps(second)));
  });
});

test("a hold does not pass to another finding under the same id", () => {
  const steps = toSteps([
    { listed: ["F3"], claims: {} },
    { listed: [], claims: { F3: "held" } },
  ]);
  for (const [difference, status] of [
    [{ file: "b.ts" }, "open"],
    [{ severity: "P0" }, "open"],
    [{}, "held"],
  ]) {
    steps[1].answer = listing(finding("F3", { kind: "judgment", title: "In other words", ...difference }));
    expect(foldLedger(steps).findings.filter(isListed)).toMatchObject([{ status }]);
  }
});

test("a repair cannot drop what the answer listed, nor answer for another round", () => {
  const [{ record }] = toSteps([{ listed: [], claims: {} }]);
  const repair = (of) => ({ record: { kind: "repair", of: identify(of) }, answer: listing() });
  const verdict = (answer, of) => verdictOf(foldLedger([{ record, answer }, repair(of)]));
  expect(verdict("Looks fine.", record)).toBe("clean");
  expect(verdict("Looks fine.", { ...record, focus: "another" })).toBeUndefined();
  expect(verdict(listing(finding("F1", { severity: "critical" })), record)).toBeUndefined();
});

test("a brief's record survives any text of the caller's", async () => {
  await forAll(textOf("-->", "\n", "\u2028", '<!-- codex-pane:review {"v":1,"kind":"repair"} -->'), (text) => {
    const record = { kind: "round", round: 2, scope, intent: text, fixed: {}, held: { F1: text } };
    expect(readRecord(withRecord(text, record))).toEqual(record);
  });
});

// Conversations outlive releases. These literals are never updated: a new format adds a case.
test("briefs of format 1 keep opening", () => {
  const briefs = [
    '…\n\n<!-- codex-pane:review {"v":1,"kind":"round","round":1,"scope":{"kind":"base","ref":"main"},"fixed":{},"held":{}} -->',
    '…\n\n<!-- codex-pane:review {"v":1,"kind":"round","round":2,"scope":{"kind":"base","ref":"main"},"intent":"i","focus":"f","nonGoals":"n","fixed":{"F1":""},"held":{"F3":"why"}} -->',
    '…\n\n<!-- codex-pane:review {"v":1,"kind":"repair"} -->',
  ];
  const call = finding("F3", { kind: "judgment" });
  const answers = [listing(finding("F1"), call), "prose", listing(call)];
  expect(
    foldLedger(briefs.map((brief, index) => ({ record: readRecord(brief), answer: answers[index] }))),
  ).toMatchObject({
    round: 2,
    record: { scope: { ref: "main" }, intent: "i", focus: "f", nonGoals: "n" },
    findings: [{ status: "fixed" }, { status: "held", note: "why" }],
  });
});
