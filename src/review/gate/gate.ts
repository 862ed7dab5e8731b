// Whether all that has changed has been covered by a clean verdict, with no finding in the way. No model is called.
import type { Context } from "../../base/context.ts";
import { Failure, problemOf } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import { LOCAL, listBranches, shortName } from "../../git/branches.ts";
import type { Checkout } from "../../git/checkout.ts";
import { resolveBranch, resolveCommit } from "../../git/history.ts";
import { listCandidates } from "../change/candidates.ts";
import type { FilePatch } from "../change/hunks.ts";
import { isProse } from "../change/prose.ts";
import { baseScope, defaultScope, hasNoKnownStart, requireGit } from "../change/scope.ts";
import { type Snapshot, takeSnapshot } from "../change/snapshot.ts";
import { openWorkspace, type Workspace, workspaceAt } from "../change/workspace.ts";
import { bySeverity } from "../core/finding.ts";
import type { Entry, Ledger, Scope, Skipped } from "../core/records.ts";
import { blocks, standingStatus } from "../core/standing.ts";
import { takeOverFromBranches } from "../ledger/takeover.ts";
import { type ShownFinding, showFinding } from "../state.ts";
import { Covers } from "../store/approvals.ts";
import { coverageOf } from "./chain.ts";

export interface GateRequest {
  base?: string;
  excludes: string[];
}

export interface Gate {
  covered: string[];
  /** The covered paths whose only approval was given with `--no-proofs`. */
  noProofs: string[];
  unreviewed: string[];
  skipped: Skipped[];
  /** Those that keep it shut. */
  findings: Entry[];
  /** Why the scope could not be worked out. */
  obstacle?: Problem;
}

export interface ShownGate extends Omit<Gate, "findings" | "obstacle"> {
  findings: ShownFinding[];
}

/** The workspace of the present files or, with `head`, of that commit and the branch that it is the tip of. */
export async function workspaceToJudge(
  context: Context,
  checkout: Checkout,
  head: string | undefined,
): Promise<Workspace> {
  if (head !== undefined) requireGit({ checkout });
  const workspace =
    head === undefined ? await openWorkspace(context, checkout) : await workspaceOf(context, checkout, head);
  await takeOverFromBranches(workspace, []);
  return workspace;
}

export function isPassed({ unreviewed, findings, obstacle }: Gate): boolean {
  return unreviewed.length === 0 && findings.length === 0 && !obstacle;
}

/** As a caller is told of it. */
export function showGate({ covered, noProofs, unreviewed, skipped, findings }: Gate): ShownGate {
  return { covered, noProofs, unreviewed, skipped, findings: findings.map((entry) => showFinding(entry)) };
}

/** `inspect` gets the unreviewed changes while their snapshot is still there. */
export async function judgeGate(
  workspace: Workspace,
  { base, excludes }: GateRequest,
  inspect?: (snapshot: Snapshot, unreviewed: FilePatch[]) => Promise<void>,
): Promise<Gate> {
  const findings = findingsInTheWay(workspace.journal.ledger);
  const shut = (obstacle: Problem): Gate => ({
    covered: [],
    noProofs: [],
    unreviewed: [],
    skipped: [],
    findings,
    obstacle,
  });
  try {
    const pathspecs = { paths: [], excludes };
    const scope = base ? await baseScope(workspace, base, pathspecs) : await defaultScope(workspace, pathspecs);
    if (!scope) return shut({ cause: "no-base" });
    using snapshot = await takeSnapshot(workspace, scope);
    if (hasNoKnownStart(workspace, scope, snapshot)) return shut({ cause: "no-base" });
    const { covered, uncovered, noProofs } = await coverageOf(snapshot, new Covers(workspace.journal.store));
    const unreviewed = uncovered.filter((patch) => !isProse(patch));
    const prose = uncovered.filter(isProse).map(({ path }) => ({ path, reason: "prose" }));
    await inspect?.(snapshot, unreviewed);
    const skipped = [...snapshot.skipped, ...prose, ...(await excludedFiles(workspace, scope))];
    return {
      covered: pathsOf(covered),
      noProofs: pathsOf(noProofs),
      unreviewed: pathsOf(unreviewed),
      skipped,
      findings,
    };
  } catch (error) {
    const problem = problemOf(error);
    if (["too-large", "no-shared-history", "missing-history"].includes(problem.cause)) return shut(problem);
    throw error;
  }
}

/** Those about the code that block their loop, or would have when it ended. */
function findingsInTheWay({ loops, findings }: Ledger): Entry[] {
  const byId = new Map(loops.map((loop) => [loop.id, loop]));
  const isInTheWay = (entry: Entry): boolean => {
    const loop = byId.get(entry.loop);
    const status = entry.status === "abandoned" ? standingStatus(entry) : entry.status;
    return loop?.scope.kind !== "plan" && blocks({ ...entry, status }, loop?.briefing.until);
  };
  return findings.filter(isInTheWay).sort(bySeverity);
}

async function workspaceOf(context: Context, checkout: Checkout, ref: string): Promise<Workspace> {
  const { root } = checkout;
  const [head, named, current, branches] = await Promise.all([
    resolveCommit(root, ref),
    resolveBranch(root, ref),
    resolveBranch(root, "HEAD"),
    listBranches(root),
  ]);
  if (!head) throw new Failure({ cause: "unknown-commit", flag: "--head", ref });
  const atHead = [...branches.values()]
    .filter((each) => each.ref.startsWith(LOCAL) && each.commit === head)
    .map((each) => each.ref);
  const branch = [named, current].find((each) => each && atHead.includes(each)) ?? atHead[0] ?? current;
  return workspaceAt(context, checkout, { head, branch: branch && shortName(branch), dirty: new Map() }, branches);
}

async function excludedFiles(workspace: Workspace, scope: Scope): Promise<Skipped[]> {
  if (scope.excludes.length === 0) return [];
  const excluded = await listCandidates(workspace, { ...scope, paths: scope.excludes, excludes: [] });
  return excluded.map(({ path }) => ({ path, reason: "excluded" }));
}

function pathsOf(patches: FilePatch[]): string[] {
  return patches.map(({ path }) => path).sort();
}
