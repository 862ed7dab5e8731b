// A loop as a caller is told of it.
import { Failure } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import type { Tokens } from "../reviewer/index.ts";
import { followScope, type PresentScope } from "./change/follow.ts";
import { describeScope } from "./change/scope.ts";
import { takeSnapshot } from "./change/snapshot.ts";
import { openWorkspace, type Workspace } from "./change/workspace.ts";
import { type Citation, checkCitations } from "./commands/citations.ts";
import { bySeverity, type Severity } from "./core/finding.ts";
import { reasonOf } from "./core/proof.ts";
import type { Change, Entry, Loop, Proof, RoundFailure, Skipped, Subject, Verdict } from "./core/records.ts";
import { findingsOf, verdictOf } from "./core/standing.ts";

export interface ShownFinding extends Omit<Entry, "isClaimNew" | "isAboutChange" | "repro" | "proof"> {
  /** Null if it cites no file, or is closed. */
  citation: Citation | null;
  repro: Entry["repro"] | null;
  proof: ShownProof | null;
}

interface ShownProof extends Pick<Proof, "status" | "command" | "shows" | "output"> {
  /** Null if it did not run to its end. */
  exitCode: number | null;
  /** Null for `reproduced` and `passes`. */
  reason: string | null;
}

export interface LoopState {
  /** Null if no round has been run, or the latest gave none. */
  verdict: Verdict | "nothing-to-review" | null;
  round: number;
  scope: string | null;
  summary: string;
  findings: ShownFinding[];
  loop: string | null;
  files: string[];
  lines: number;
  /** Null if there was no way to tell. */
  unseen: string[] | null;
  skipped: Skipped[];
  unchecked: string[];
  tokens: Tokens | null;
  until: Severity | null;
  /** The content in scope is no longer what was judged. */
  stale: boolean;
  /** The verdict was given with `--no-proofs`. */
  noProofs: boolean;
}

export const NO_LOOP: LoopState = {
  verdict: null,
  round: 0,
  scope: null,
  summary: "",
  findings: [],
  loop: null,
  files: [],
  lines: 0,
  unseen: [],
  skipped: [],
  unchecked: [],
  tokens: null,
  until: null,
  stale: false,
  noProofs: false,
};

export async function stateOf(workspace: Workspace, loop: Loop, stale: boolean): Promise<LoopState> {
  const { ledger } = workspace.journal;
  const { judgement } = loop;
  const subject = judgement?.subject;
  const entries = findingsOf(ledger, loop).sort(bySeverity);
  const citations = await checkCitations(workspace, entries, loop.scope);
  return {
    verdict: verdictOf(ledger, loop) ?? null,
    round: loop.rounds,
    scope: subject?.label ?? describeScope(loop.scope, workspace.status.head),
    summary: judgement?.summary ?? "",
    findings: entries.map((entry) => showFinding(entry, citations.get(entry))),
    loop: loop.id,
    files: subject?.changes.map(({ path }) => path) ?? [],
    lines: subject?.lines ?? 0,
    unseen: judgement ? judgement.unseen : [],
    skipped: subject?.skipped ?? [],
    unchecked: judgement?.unchecked ?? [],
    tokens: sumTokens(loop.turns.filter(({ round }) => round === judgement?.round)),
    until: loop.briefing.until ?? null,
    stale: stale || judgement?.isStale === true,
    noProofs: judgement?.noProofs === true,
  };
}

export function showFinding(
  { isClaimNew, isAboutChange, repro, proof, ...entry }: Entry,
  citation?: Citation,
): ShownFinding {
  const shownProof = proof && {
    status: proof.status,
    command: proof.command,
    shows: proof.shows,
    output: proof.output,
    exitCode: proof.exitCode ?? null,
    reason: reasonOf(proof),
  };
  return { ...entry, citation: citation ?? null, repro: repro ?? null, proof: shownProof };
}

export function sumTokens(turns: Loop["turns"]): Tokens | null {
  const counted = turns.flatMap(({ tokens }) => tokens ?? []);
  const total = (kind: keyof Tokens): number => counted.reduce((sum, tokens) => sum + tokens[kind], 0);
  return counted.length > 0 ? { input: total("input"), cached: total("cached"), output: total("output") } : null;
}

export async function isStale(workspace: Workspace, loop: Loop): Promise<boolean> {
  return loop.judgement !== undefined && differsFrom(workspace, loop, loop.judgement.subject);
}

/** Takes a new look at the files of a loop's scope, or of a scope that has no loop yet. */
export async function haveFilesChanged(
  { context, checkout }: Workspace,
  of: Loop | PresentScope,
  subject: Subject,
): Promise<boolean> {
  return differsFrom(await openWorkspace(context, checkout), of, subject);
}

async function differsFrom(workspace: Workspace, of: Loop | PresentScope, { changes }: Subject): Promise<boolean> {
  try {
    using snapshot = await takeSnapshot(workspace, "scope" in of ? await followScope(workspace, of) : of);
    return !isSameContent(changes, snapshot.patches);
  } catch (error) {
    // What can no longer be worked out is not what was judged.
    if (error instanceof Failure) return true;
    throw error;
  }
}

/** A commit changes nothing, and neither does a rebase that leaves the changed lines and their context as they were. */
export function isSameContent(judged: Change[], present: Change[]): boolean {
  const isSame = (one: Change, other: Change | undefined): boolean =>
    one.path === other?.path &&
    (one.before === other.before ? one.after === other.after : one.patchId === other.patchId);
  return judged.length === present.length && judged.every((change, index) => isSame(change, present[index]));
}

export function problemOfRound(failure: RoundFailure, { place }: Loop): Problem {
  switch (failure.is) {
    case "turn":
      return { cause: "turn-failed", reviewer: place?.reviewer ?? "", pane: place?.pane, failure, source: "log" };
    case "unreadable":
      return { cause: "unreadable-verdict", reason: failure.reason, quote: failure.quote, pane: place?.pane };
    case "not-read":
      return { cause: "could-not-read", quote: failure.quote, pane: place?.pane };
    case "unseen":
      return { cause: "unseen", paths: failure.paths, fitting: failure.fitting, pane: place?.pane };
  }
}
