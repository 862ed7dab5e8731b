// Ledgers and changes for the tables of `src/review/core/`, made of events alone.
import { applyEvent, EMPTY_LEDGER } from "../../src/review/core/fold.ts";
import { lineFinder } from "../../src/review/core/lines.ts";
import { MARKS, marksOfChange } from "../../src/review/core/marks.ts";
import { finding } from "./answers.ts";

export const SCOPE = { kind: "branch", name: "main", start: "base", paths: [], excludes: [] };
const PLACE = { reviewer: "codex", conversation: "c", details: null };

/** One file's change. Its patch is the same wherever its version is, unless another is given. */
export const file = (path, after, more) => ({ path, before: "old", after, patchId: `patch of ${after}`, ...more });

export function subjectOf(changes, head = "base") {
  return { label: "the branch", start: "base", head, changes, skipped: [], lines: 1, tree: "" };
}

export const fold = (...events) => events.flat(Number.POSITIVE_INFINITY).reduce(applyEvent, EMPTY_LEDGER);

/** A round that has been sent. Its loop's id is what comes before the dot of its own. */
export function begun(id, changes, { label = "topic", follows = [], scope = SCOPE, until, head, ...plan } = {}) {
  const lists = { mustAddress: [], mayClose: plan.mustAddress ?? [], claimedFixed: [] };
  const round = { id, key: id, subject: subjectOf(changes, head), ...lists, runsProofs: true, ...plan };
  return [
    { type: "began", loop: loopOf(id), label, follows, scope, briefing: { until }, round },
    asked(id, 0, "brief"),
  ];
}

export function asked(id, turn, purpose) {
  return { type: "asked", loop: loopOf(id), round: id, request: { turn, purpose, place: PLACE, shown: [] } };
}

export function answered(id, assessment = {}, { turn = 0, seenHunks = ["hunk"], cited } = {}) {
  return {
    ...{ type: "answered", loop: loopOf(id), round: id, turn, reply: `${id} ${turn}`, quote: "", seenHunks, cited },
    assessment: { kind: "findings", findings: [], summary: "", closed: [], unchecked: [], ...assessment },
    ...{ reviewer: "codex", model: null, tokens: null },
  };
}

/** A whole round, which raises the findings of these ids and closes the `fixed` ones. */
export function judged(id, changes, { raises = [], fixed = [], cited, knew, ...options } = {}) {
  const findings = raises.map((each) => (typeof each === "string" ? finding(each) : each));
  const verdict = findings.length > 0 ? "needs-fixes" : "clean";
  const record = { round: id, verdict, summary: "", subject: subjectOf(changes), unseen: [], unchecked: [] };
  const closed = fixed.map((key) => ({ id: key, as: "fixed", why: "" }));
  return [
    begun(id, changes, options),
    answered(id, { findings }, { cited }),
    { type: "concluded", loop: loopOf(id), round: id, closed, record, knew },
  ];
}

export const claimed = (id, as) => ({ type: "claimed", id, as, note: "" });

export function proofThat(status) {
  return { command: "test", shows: "wrong", status, output: "", hasReproduced: true };
}

export const proved = (id, status = "reproduced") => ({ type: "proved", id, proof: proofThat(status) });

/** The change that has these files. `commits` are those since its start, and `adds` are its lines in the first file. */
export function present(files, { label = "topic", commits = [], merged = [], adds = [], ...more } = {}) {
  const marks = [...files.flatMap(marksOfChange), ...commits.map(MARKS.commit), ...merged.map(MARKS.merged)];
  const hasLine = lineFinder([
    { path: files[0]?.path, hunks: [{ body: adds.map((line) => line.replace(/^(?!-)/, "+")).join("\n") }] },
  ]);
  return {
    ...{ labels: [label], start: "base", files, paths: new Set(files.map(({ path }) => path)), edited: new Set() },
    ...{ marks: new Set(marks), hasLine, claims: [], own: [], ...more },
  };
}

function loopOf(round) {
  return round.split(".")[0];
}
