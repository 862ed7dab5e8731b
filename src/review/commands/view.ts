// Builds the views that callers receive. These views are the public JSON, and each is built field by field, so that no
// stored data becomes public by accident.
import type { Problem } from "../../base/problems.ts";
import type { Tokens } from "../../reviewer/index.ts";
import { loopsBehind } from "../core/binding.ts";
import { bySeverity, type Repro, type Severity } from "../core/finding.ts";
import { namesIn, publicId } from "../core/names.ts";
import { reasonOf } from "../core/proof.ts";
import type { Loop, RoundFailure, Skipped, Verdict } from "../core/records.ts";
import type { Work } from "../core/select.ts";
import { findingsOf, isOverruled, isPlan, verdictOf } from "../core/standing.ts";
import type { Proof, TrackedFinding } from "../core/tracked-finding.ts";
import { closedLast, type Trend, trendOf } from "../core/trend.ts";
import { describeScope } from "../scope/scope.ts";
import type { Workspace } from "../scope/workspace.ts";
import { type Citation, checkCitations } from "./citations.ts";

type Copied = "id" | "severity" | "kind" | "title" | "file" | "line" | "failure" | "fix" | "confidence";

export interface FindingView
  extends Pick<TrackedFinding, Copied | "foundBy" | "status" | "claim" | "isClaimNew" | "note" | "history"> {
  /** The name by which a claim refers to the finding: its id, or `LOOP/ID` if two findings have that id. */
  name: string;
  loop: string;
  origin: "change" | "fix";
  /** Whether the cited file and line exist. It is null if the finding cites no file or is closed. */
  citation: Citation | null;
  repro: Repro | null;
  proof: ProofView | null;
  /** The finding's additional proofs, if the reviewer listed it again with a new proof. */
  otherProofs: ProofView[];
  /** What the reviewer wrote when it last listed the finding again. */
  reply: string | null;
}

interface ProofView extends Pick<Proof, "status" | "command" | "shows" | "output"> {
  exitCode: number | null;
  reason: string | null;
  /** Whether the proof runs with proof files, which `findings --patch` prints. */
  hasFiles: boolean;
  /** Whether the proof was retired although its output still contained the `shows` text. */
  isRisk: boolean;
}

export interface LoopView {
  /** The verdict is null if no round has been run, or if the latest round gave no verdict. */
  verdict: Verdict | "nothing-to-review" | null;
  round: number;
  scope: string | null;
  summary: string;
  findings: FindingView[];
  /** The findings of the work's earlier loops that were accepted, or whose proofs were retired. */
  overruled: FindingView[];
  /** The work's findings that the latest round closed. */
  closed: Pick<FindingView, "name" | "status">[];
  /** The trend is null before round 2. */
  trend: Trend | null;
  loop: string | null;
  /** The plan's file, if the loop is about a plan. */
  plan: string | null;
  files: string[];
  lines: number;
  /** The files that the reviewer did not see in full, or null if there was no way to tell. */
  unseen: string[] | null;
  skipped: Skipped[];
  unchecked: string[];
  tokens: Tokens | null;
  until: Severity | null;
  /** Whether the content in scope has changed since it was judged. */
  stale: boolean;
  /** Whether the verdict was given with `--no-proofs`. */
  noProofs: boolean;
  /** Whether to suggest a second look, because the loop was long and its work has not had one. */
  suggestsSecondLook: boolean;
}

/** The result that `review` and `findings` report. */
export interface Findings {
  /** The reported loops, with the latest one last. */
  loops: LoopView[];
  abandoned: FindingView[];
  /** The findings that keep the gate shut. */
  objections: FindingView[];
  /** Why a loop's last round has given no verdict. */
  problem?: Problem;
}

const LONG_LOOP = { rounds: 3, findings: 8 };

export const NO_LOOP: LoopView = {
  verdict: null,
  round: 0,
  scope: null,
  summary: "",
  findings: [],
  overruled: [],
  closed: [],
  trend: null,
  loop: null,
  plan: null,
  files: [],
  lines: 0,
  unseen: [],
  skipped: [],
  unchecked: [],
  tokens: null,
  until: null,
  stale: false,
  noProofs: false,
  suggestsSecondLook: false,
};

export async function loopView(workspace: Workspace, work: Work, loop: Loop, stale: boolean): Promise<LoopView> {
  const { record } = loop;
  const findings = findingsOf(work, loop).sort(bySeverity);
  const behind = loopsBehind(work, loop);
  const overruled = work.findings.filter(
    (finding) => finding.loop !== loop.id && behind.has(finding.loop) && isOverruled(finding),
  );
  return {
    verdict: verdictOf(work, loop) ?? null,
    round: loop.rounds,
    scope: record?.subject.label ?? describeScope(loop.scope, workspace.status.head),
    summary: record?.summary ?? "",
    findings: findingViews(work, findings, await checkCitations(workspace, findings, loop.scope)),
    overruled: findingViews(work, overruled),
    closed: findingViews(work, closedLast(loop, work.findings)).map(({ name, status }) => ({ name, status })),
    trend: trendOf(loop, work.findings),
    loop: publicId(loop.id),
    plan: isPlan(loop) ? loop.scope.name : null,
    files: record?.subject.changes.map(({ path }) => path) ?? [],
    lines: record?.subject.lines ?? 0,
    unseen: record ? record.unseen : [],
    skipped: record?.subject.skipped ?? [],
    unchecked: record?.unchecked ?? [],
    tokens: sumTokens(loop.turns.filter(({ round }) => round === record?.round)),
    until: loop.briefing.until ?? null,
    stale: stale || record?.isStale === true,
    noProofs: record?.noProofs === true,
    suggestsSecondLook:
      (loop.rounds >= LONG_LOOP.rounds || findings.length >= LONG_LOOP.findings) &&
      !work.loops.some(({ hasHadSecondLook }) => hasHadSecondLook),
  };
}

export function findingViews(
  work: Work,
  findings: TrackedFinding[],
  citations?: Map<TrackedFinding, Citation>,
): FindingView[] {
  const nameOf = namesIn(work);
  return findings.map((finding) => ({
    id: finding.id,
    name: nameOf(finding),
    severity: finding.severity,
    kind: finding.kind,
    title: finding.title,
    file: finding.file,
    line: finding.line,
    failure: finding.failure,
    fix: finding.fix,
    confidence: finding.confidence,
    loop: publicId(finding.loop),
    origin: finding.origin ?? "change",
    foundBy: finding.foundBy,
    status: finding.status,
    claim: finding.claim,
    isClaimNew: finding.isClaimNew,
    note: finding.note,
    history: finding.history.map(({ round, event, title, severity, note }) => ({
      round,
      event,
      title,
      severity,
      note,
    })),
    citation: citations?.get(finding) ?? null,
    repro: finding.repro ? { command: finding.repro.command, shows: finding.repro.shows } : null,
    proof: finding.proof && proofView(finding.proof),
    otherProofs: finding.otherProofs?.map(proofView) ?? [],
    reply: finding.reply ?? null,
  }));
}

function proofView(proof: Proof): ProofView {
  const { status, command, shows, output, exitCode } = proof;
  const facts = { hasFiles: proof.files !== undefined, isRisk: status === "retired" && proof.stillShowed !== false };
  return { status, command, shows, output, exitCode: exitCode ?? null, reason: reasonOf(proof), ...facts };
}

export function findingsIn(work: Work, loops: LoopView[], problem?: Problem): Findings {
  const abandoned = findingViews(
    work,
    work.findings.filter(({ status }) => status === "abandoned"),
  );
  return { loops, abandoned, objections: findingViews(work, work.objections), problem };
}

export function sumTokens(turns: Loop["turns"]): Tokens | null {
  const counted = turns.flatMap(({ tokens }) => tokens ?? []);
  const total = (key: keyof Tokens): number => counted.reduce((sum, tokens) => sum + tokens[key], 0);
  return counted.length > 0 ? { input: total("input"), cached: total("cached"), output: total("output") } : null;
}

/** Returns where the loop's latest request went. A second look may have gone to another reviewer than the loop's own. */
export function latestPlace(loop: Loop): Loop["place"] {
  return (loop.secondLook ?? loop).place;
}

export function problemOfRound(failure: RoundFailure, loop: Loop): Problem {
  const place = latestPlace(loop);
  switch (failure.is) {
    case "turn":
      return { cause: "turn-failed", reviewer: place?.reviewer ?? "", pane: place?.pane, failure, source: "log" };
    case "unreadable":
      return { cause: "unreadable-verdict", reason: failure.reason, quote: failure.quote, pane: place?.pane };
    case "not-read":
      return { cause: "could-not-read", quote: failure.quote, pane: place?.pane };
    case "unseen":
      return { cause: "unseen", paths: failure.paths, pane: place?.pane };
    case "lost":
      return { cause: "round-unfinished" };
  }
}
