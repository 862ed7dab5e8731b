// Release 0.1 kept a loop only in the conversation, as a record on the last line of each brief. This module imports
// such a loop into the store, once.
import * as v from "valibot";
import { parseJson } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import type { Answer, History } from "../../reviewer/index.ts";
import type { EventOf } from "../core/events.ts";
import { type Assessment, type Finding, isSameFault, numberOf } from "../core/finding.ts";
import { contentOf, newLoop } from "../core/fold.ts";
import type { Loop, ReviewedChange } from "../core/records.ts";
import { isUnresolved, verdictFor } from "../core/standing.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";

const LINE = /^<!-- codex-pane:review (\{.*\}) -->$/;
const Claims = v.record(v.string(), v.string());
const RoundRecordSchema = v.object({
  v: v.literal(1),
  kind: v.literal("round"),
  round: v.number(),
  scope: v.object({
    kind: v.string(),
    ref: v.optional(v.string()),
    sha: v.optional(v.string()),
    file: v.optional(v.string()),
  }),
  intent: v.optional(v.string()),
  focus: v.optional(v.string()),
  nonGoals: v.optional(v.string()),
  fixed: Claims,
  held: Claims,
});
const RecordSchema = v.union([RoundRecordSchema, v.object({ v: v.literal(1), kind: v.literal("repair") })]);
type RoundRecord = v.InferOutput<typeof RoundRecordSchema>;

export interface ReleasedLoop {
  /** A digest of the id of the loop's first turn. */
  id: string;
  record: RoundRecord;
  rounds: number;
  summary: string;
  findings: TrackedFinding[];
  isRunning: boolean;
}

type Reader = (answer: Answer, earlier: Finding[]) => Assessment;

/**
 * Reads the conversation's last loop by the rules of release 0.1. Returns undefined if a later release has reviewed in
 * that conversation since.
 */
export function readReleasedLoop(newestFirst: History["exchanges"], read: Reader): ReleasedLoop | undefined {
  const steps: { id: string; record: v.InferOutput<typeof RecordSchema>; answer?: Answer; isRunning: boolean }[] = [];
  for (const { id, message, answer, isRunning } of newestFirst) {
    const json = LINE.exec(message.slice(message.lastIndexOf("\n") + 1))?.[1];
    if (json === undefined) continue;
    const { success, output: record } = v.safeParse(RecordSchema, parseJson(json));
    if (!success) break;
    steps.unshift({ id, record, answer, isRunning });
    if (record.kind === "round" && record.round === 1) break;
  }

  let loop: ReleasedLoop | undefined;
  for (const { id, record, answer, isRunning } of steps) {
    if (record.kind === "round") {
      loop = { ...(loop ?? { id: checksum(id).slice(0, 8), rounds: 0, summary: "", findings: [], isRunning }), record };
      noteClaims(loop.findings, record);
    }
    if (loop) loop.isRunning = isRunning;
    if (loop && answer) noteAnswer(loop, read(answer, loop.findings));
  }
  return loop;
}

function noteClaims(findings: TrackedFinding[], { fixed, held }: RoundRecord): void {
  for (const entry of findings.filter(isUnresolved)) {
    const claim = Object.hasOwn(fixed, entry.id) ? "fixed" : Object.hasOwn(held, entry.id) && "held";
    if (claim) Object.assign(entry, { claim, note: (fixed[entry.id] ?? held[entry.id]) || null, isClaimNew: true });
  }
}

/**
 * Applies an answer by the rules of release 0.1, in which a finding closed when an answer did not list it. Those rules
 * are kept so that the result matches what the caller was told at the time.
 */
function noteAnswer(loop: ReleasedLoop, read: Assessment): void {
  if (read.kind !== "findings") return;
  loop.rounds++;
  loop.summary = read.summary;
  const entries = new Map(loop.findings.map((entry) => [entry.id, entry]));
  let number = Math.max(0, ...[...loop.findings, ...read.findings].map(({ id }) => numberOf(id)));
  const listed = read.findings.map((finding) => ({
    ...finding,
    id: finding.id || entries.values().find(({ title }) => title === finding.title)?.id || `F${++number}`,
  }));
  for (const entry of loop.findings.filter(isUnresolved)) {
    if (!listed.some(({ id }) => id === entry.id)) entry.status = entry.claim === "fixed" ? "fixed" : "withdrawn";
  }
  for (const finding of listed) entries.set(finding.id, entryOf(finding, entries.get(finding.id), loop.rounds));
  loop.findings = [...entries.values()];
}

function entryOf(finding: Finding, before: TrackedFinding | undefined, round: number): TrackedFinding {
  const isReworded = before?.file === finding.file && before.severity <= finding.severity;
  const same =
    before && isUnresolved(before) && (isReworded || isSameFault(before.title, finding.title)) ? before : undefined;
  const { title, severity } = finding;
  return {
    ...finding,
    key: finding.id,
    loop: "",
    foundBy: "codex",
    status: same?.claim === "held" ? "held" : "open",
    claim: same?.claim ?? null,
    note: same?.note ?? null,
    isClaimNew: false,
    isAboutChange: false,
    proof: null,
    history: [...(same?.history ?? []), { round, event: same ? "listed-again" : "raised", title, severity }],
  };
}

/**
 * Builds the event that imports a loop of release 0.1. There is no record of what its reviewer saw, so its verdict is
 * stale and covers no files.
 */
export function importOf(
  released: ReleasedLoop,
  where: Pick<Loop, "label" | "scope" | "place">,
  subject: ReviewedChange,
): EventOf<"imported"> {
  const { id, rounds, summary } = released;
  const { intent, focus, nonGoals } = released.record;
  const findings = released.findings.map((finding) => ({ ...finding, key: `${id}/${finding.id}`, loop: id }));
  const record = {
    round: id,
    verdict: verdictFor(findings, rounds, undefined),
    summary,
    subject,
    unseen: null,
    unchecked: [],
  };
  const loop: Loop = {
    ...newLoop(id, where.label, where.scope),
    place: where.place,
    briefing: { intent, focus, nonGoals },
    rounds,
    record: rounds > 0 ? record : undefined,
    contents: [contentOf({ id, subject }, where.scope)],
  };
  return { type: "imported", loop, findings };
}
