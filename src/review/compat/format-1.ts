// Release 0.1 kept a loop in the conversation alone, as a record on each brief's last line. This takes such a loop
// into the store, once.
import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../../base/failure.ts";
import { createOnce } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import type { Answer, History, Reviewer } from "../../reviewer/index.ts";
import { defaultScope, describeScope, namedScope } from "../change/scope.ts";
import { Tree } from "../change/tree.ts";
import { noteFirstSight, type Workspace } from "../change/workspace.ts";
import { type Finding, isSameFault, numberOf } from "../core/finding.ts";
import type { Entry, Loop, Scope } from "../core/records.ts";
import { isListed, verdictFor } from "../core/standing.ts";
import { readAnswer } from "../exchange/answer.ts";
import { readNativeAnswer } from "../exchange/native.ts";
import { fromRoot } from "../round/advance.ts";
import { readOrSkip, toStored } from "./stored.ts";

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
  /** That of its first turn. */
  id: string;
  record: RoundRecord;
  rounds: number;
  summary: string;
  findings: Entry[];
  isRunning: boolean;
}

export async function takeOverFromConversation(workspace: Workspace, reviewer: Reviewer, wait: boolean): Promise<void> {
  const { journal, checkout } = workspace;
  if (journal.ledger.loops.length > 0) return;
  let history = await reviewer.history({ wait: false }).catch(() => undefined);
  let released = history && readReleasedLoop(history.exchanges);
  if (released?.isRunning && wait) {
    history = await reviewer.history({ wait });
    released = history && readReleasedLoop(history.exchanges);
  }
  if (!history || !released) return;
  if (released.isRunning) throw new Failure({ cause: "turn-running", pane: history.place.pane, seconds: 0 });

  // The conversation does not say which branch it was about, so the first one to ask gets it.
  const id = checksum(released.id).slice(0, 8);
  const receipt = join(journal.store, "taken-over", `${id}.json`);
  createOnce(receipt, toStored({ branch: journal.key }));
  if ((readOrSkip(receipt, v.object({ branch: v.string() }))?.branch ?? journal.key) !== journal.key) return;
  const scope = await scopeOf(workspace, released.record);
  if (!scope) return;
  const findings = released.findings.map((entry) => ({ ...entry, ...fromRoot(checkout.root, entry), loop: id }));
  const loop = loopOf(workspace, id, released, scope, history);
  journal.append(({ loops }) => (loops.length > 0 ? [] : [{ type: "taken-over", loops: [loop], findings }]));
}

/** The conversation's last loop, by the rules of release 0.1. Undefined if a later release has reviewed there since. */
function readReleasedLoop(newestFirst: History["exchanges"]): ReleasedLoop | undefined {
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
      loop = { ...(loop ?? { id, rounds: 0, summary: "", findings: [], isRunning }), record };
      noteClaims(loop.findings, record);
    }
    if (loop) loop.isRunning = isRunning;
    if (loop && answer) noteAnswer(loop, answer);
  }
  return loop;
}

function noteClaims(findings: Entry[], { fixed, held }: RoundRecord): void {
  for (const entry of findings.filter(isListed)) {
    const claim = Object.hasOwn(fixed, entry.id) ? "fixed" : Object.hasOwn(held, entry.id) && "held";
    if (claim) Object.assign(entry, { claim, note: (fixed[entry.id] ?? held[entry.id]) || null, isClaimNew: true });
  }
}

/** There, a finding closed by not being listed. What the caller was told then stands. */
function noteAnswer(loop: ReleasedLoop, answer: Answer): void {
  const read = answer.native ? readNativeAnswer(answer.native, loop.findings) : readAnswer(answer.text, loop.findings);
  if (read.kind !== "findings") return;
  loop.rounds++;
  loop.summary = read.summary;
  const entries = new Map(loop.findings.map((entry) => [entry.id, entry]));
  let number = Math.max(0, ...[...loop.findings, ...read.findings].map(({ id }) => numberOf(id)));
  const listed = read.findings.map((finding) => ({ ...finding, id: finding.id || `F${++number}` }));
  for (const entry of loop.findings.filter(isListed)) {
    if (!listed.some(({ id }) => id === entry.id)) entry.status = entry.claim === "fixed" ? "fixed" : "withdrawn";
  }
  for (const finding of listed) entries.set(finding.id, entryOf(finding, entries.get(finding.id), loop.rounds));
  loop.findings = [...entries.values()];
}

function entryOf(finding: Finding, before: Entry | undefined, round: number): Entry {
  const isReworded = before?.file === finding.file && before.severity <= finding.severity;
  const same =
    before && isListed(before) && (isReworded || isSameFault(before.title, finding.title)) ? before : undefined;
  const { title, severity } = finding;
  return {
    ...finding,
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

/** It pinned no start. For the uncommitted changes, the default scope holds whatever has been committed since. */
async function scopeOf(workspace: Workspace, { scope }: RoundRecord): Promise<Scope | undefined> {
  await noteFirstSight(workspace);
  const none = { paths: [], excludes: [] };
  const flags = { ...none, base: scope.ref, commit: scope.sha, plan: scope.file };
  const named = await namedScope(workspace, flags, new Tree(workspace)).catch(() => undefined);
  if (named || scope.kind === "plan") return named;
  const whole = await defaultScope(workspace, none);
  return whole && scope.kind === "uncommitted" ? { ...whole, kind: "uncommitted", name: "" } : whole;
}

/** Nobody knows what that reviewer saw, so its verdict is stale, and covers nothing. */
function loopOf(workspace: Workspace, id: string, released: ReleasedLoop, scope: Scope, { place }: History): Loop {
  const { record, rounds, summary, findings } = released;
  const { head } = workspace.status;
  const subject = {
    label: describeScope(scope, head),
    start: scope.start,
    head,
    changes: [],
    skipped: [],
    lines: 0,
    tree: "",
  };
  const judgement = {
    round: id,
    verdict: verdictFor(findings, rounds, undefined),
    summary,
    subject,
    unseen: null,
    unchecked: [],
  };
  return {
    id,
    scope,
    briefing: { intent: record.intent, focus: record.focus, nonGoals: record.nonGoals },
    rounds,
    judgement: rounds > 0 ? judgement : undefined,
    pending: [],
    seen: { changes: [], hunks: [] },
    place,
    turns: [],
    olderBranches: [],
    formerBranches: [],
  };
}
