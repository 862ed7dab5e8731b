// Gathers the facts that `core/gate.ts` judges. This module calls no model and writes nothing.
import type { Context } from "../../base/context.ts";
import { Failure, hasCause } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import { LOCAL, listBranches, shortName } from "../../git/branches.ts";
import type { Checkout } from "../../git/checkout.ts";
import { resolveBranch, resolveCommit, whereItLeavesRemotes } from "../../git/history.ts";
import { approvedChanges } from "../change/approved.ts";
import { presentChange } from "../change/present.ts";
import { gate } from "../core/gate.ts";
import { seenByLoops } from "../core/reading.ts";
import type { Loop, Scope, Seen, Skipped } from "../core/records.ts";
import { select } from "../core/select.ts";
import { isUncollected } from "../core/standing.ts";
import { listCandidates } from "../diff/candidates.ts";
import type { FilePatch } from "../diff/hunks.ts";
import { nextPart } from "../diff/limit.ts";
import { isProse } from "../diff/skip.ts";
import { type Snapshot, takeSnapshot } from "../diff/snapshot.ts";
import { baseScope, defaultScope, gateScope, hasNoKnownStart, requireGit, scopeFromNamedBase } from "../scope/scope.ts";
import { openWorkspace, type Workspace, workspaceAt } from "../scope/workspace.ts";
import { Approvals } from "../store/approvals.ts";
import { type FindingView, findingViews } from "./view.ts";

export interface GateRequest {
  base?: string;
  excludes: string[];
  /**
   * Whether to use the start commit and the size limit of a plain `review`. The limit keeps the gate fast when there is
   * a huge untracked folder.
   */
  likeReview?: boolean;
  /** The commits that a remote is known to have, in addition to its remote-tracking branches in this repository. */
  pushed?: string[];
}

export interface GateView {
  covered: string[];
  /** The covered paths whose only approval was given with `--no-proofs`. */
  noProofs: string[];
  unreviewed: string[];
  skipped: Skipped[];
  /** The findings that keep the gate shut. */
  findings: FindingView[];
}

export interface Gate extends GateView {
  isPassed: boolean;
  /** Why an answer about this change is awaited, if one is. */
  awaited?: "uncollected" | "unreadable";
  /** The files in which a fix has been left out or reverted. */
  undone: string[];
  /** The unreviewed files whose approval a finding has cancelled, each with the names of such findings. */
  cancelled: { path: string; by: string[] }[];
  /** Why the scope could not be worked out, or cannot be reviewed. */
  obstacle?: Problem;
  scope?: Scope;
  /** The old names of the unreviewed files that were renamed. */
  formerPaths: string[];
  /** The files and folders to review next, if the change is too large for one round. */
  part: string[];
}

/**
 * A callback that receives the unreviewed changes while their snapshot still exists, along with what the work's
 * reviewers have seen.
 */
type Inspect = (snapshot: Snapshot, unreviewed: FilePatch[], seen: Seen) => Promise<void>;

/**
 * Opens the workspace of the present files or, given `ref`, of that commit and a branch that points to it. The branch
 * `name` is preferred if it points to that commit.
 */
export async function workspaceToJudge(
  context: Context,
  checkout: Checkout,
  ref: string | undefined,
  name = ref,
): Promise<Workspace> {
  if (ref === undefined) return openWorkspace(context, checkout);
  requireGit({ checkout });
  const { root } = checkout;
  const [head, named, current, branches] = await Promise.all([
    resolveCommit(root, ref),
    resolveBranch(root, name ?? ref),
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

export function gateView({ covered, noProofs, unreviewed, skipped, findings }: Gate): GateView {
  return { covered, noProofs, unreviewed, skipped, findings };
}

/** Judges the gate for a request. If a scope is passed in place of a request, exactly that scope is judged. */
export async function judgeGate(workspace: Workspace, request: GateRequest | Scope, inspect?: Inspect): Promise<Gate> {
  let scope: Scope | undefined;
  try {
    scope = "kind" in request ? request : await scopeToJudge(workspace, request);
    const unlimited = "kind" in request || !request.likeReview;
    using snapshot = scope && (await takeSnapshot(workspace, scope, { unlimited }));
    if (!scope || !snapshot || hasNoKnownStart(workspace, scope, snapshot)) throw new Failure({ cause: "no-base" });
    return await judgeSnapshot(workspace, scope, snapshot, inspect);
  } catch (error) {
    if (!hasCause(error, "no-base", "too-large", "no-shared-history", "missing-history")) throw error;
    return { ...(await judgeSnapshot(workspace, scope, undefined)), obstacle: error.problem };
  }
}

export async function scopeToJudge(workspace: Workspace, request: GateRequest): Promise<Scope | undefined> {
  const { base, excludes, likeReview, pushed } = request;
  const pathspecs = { paths: [], excludes };
  if (base) return baseScope(workspace, base, pathspecs);
  const usual = await (likeReview
    ? defaultScope(workspace, pathspecs, { ignoresNamedBase: true })
    : gateScope(workspace, pathspecs, pushed));
  const named = await scopeFromNamedBase(workspace, pathspecs);
  if (!named || !usual?.start || named.start === usual.start) return named ?? usual;
  if (await mayStartAt(workspace, named, usual, pushed)) return named;
  // A plain `review` would start at the named base again, so the suggested command has to name this base explicitly.
  return { ...usual, kind: "base", name: usual.name || usual.start.slice(0, 12) };
}

/**
 * Checks whether the gate may start at a named base. That base must not hide a blocking finding, or a commit that is
 * neither pushed nor reviewed.
 */
async function mayStartAt(workspace: Workspace, { start }: Scope, usual: Scope, pushed?: string[]): Promise<boolean> {
  if (!start || hasMoreThanUnreviewedFiles(await judgeGate(workspace, usual))) return false;
  if ((await whereItLeavesRemotes(workspace.checkout.root, start, pushed))[0] === start) return true;
  const beneath = { ...workspace, status: { ...workspace.status, head: start, dirty: new Map() } };
  return (await judgeGate(beneath, usual)).isPassed;
}

/** Checks whether anything other than unreviewed files counts against the change. */
export function hasMoreThanUnreviewedFiles({ findings, awaited, undone, cancelled }: Gate): boolean {
  return findings.length + undone.length + cancelled.length > 0 || awaited !== undefined;
}

async function judgeSnapshot(
  workspace: Workspace,
  scope: Scope | undefined,
  snapshot: Snapshot | undefined,
  inspect?: Inspect,
): Promise<Gate> {
  const { store } = workspace;
  const present = await presentChange(workspace, scope, snapshot);
  const lookups = new Approvals(store);
  const approvals = snapshot && (await approvedChanges(snapshot, lookups));
  const pathsOf = (patches: FilePatch[] = []): Set<string> => new Set(patches.map(({ path }) => path));
  const approved = pathsOf(approvals?.covered);
  const prose = pathsOf(snapshot?.patches.filter(isProse));
  const { isPassed, covered, unreviewed, objections, waiting, undone } = gate(store.ledger, {
    ...present,
    approved,
    prose,
  });

  const work = select(store.ledger, present);
  const isUnreviewed = new Set(unreviewed);
  const wanted = snapshot?.patches.filter(({ path }) => isUnreviewed.has(path)) ?? [];
  await (snapshot && inspect?.(snapshot, wanted, seenByLoops(store.ledger, work.loops)));
  const exempt = [...prose.difference(new Set(covered))].map((path) => ({ path, reason: "prose" }));
  const waived = pathsOf(approvals?.noProofs);
  return {
    isPassed,
    covered,
    noProofs: covered.filter((path) => waived.has(path)),
    unreviewed,
    skipped: scope && snapshot ? [...snapshot.skipped, ...exempt, ...(await excludedFiles(workspace, scope))] : [],
    findings: findingViews(work, objections),
    awaited: whyAwaited(waiting),
    undone,
    cancelled: cancelledAmong(wanted, lookups),
    scope,
    formerPaths: wanted.flatMap(({ renamedFrom }) => renamedFrom ?? []),
    ...nextPart(snapshot?.patches ?? [], wanted),
  };
}

function cancelledAmong(unreviewed: FilePatch[], { cancelled }: Approvals): Gate["cancelled"] {
  const byPath = Map.groupBy(cancelled, ({ change }) => change.path);
  return unreviewed.flatMap(({ path }) => {
    const ids = byPath.get(path)?.flatMap(({ by }) => by.map(({ id }) => id));
    return ids ? { path, by: [...new Set(ids)] } : [];
  });
}

function whyAwaited(waiting: Loop[]): Gate["awaited"] {
  if (waiting.length === 0) return undefined;
  return waiting.some(({ pending }) => pending.some(isUncollected)) ? "uncollected" : "unreadable";
}

export async function excludedFiles(workspace: Workspace, scope: Scope): Promise<Skipped[]> {
  if (scope.excludes.length === 0) return [];
  const excluded = await listCandidates(workspace, { ...scope, paths: scope.excludes, excludes: [] });
  return excluded.map(({ path }) => ({ path, reason: "excluded" }));
}
