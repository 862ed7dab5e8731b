// Judges what a push adds to the remotes, by running the gate from each commit at which the pushed history diverges
// from them.
import type { Context } from "../../base/context.ts";
import { NOTES, shortName, TAGS } from "../../git/branches.ts";
import type { Checkout } from "../../git/checkout.ts";
import { differencesBetween, forkPoint, isAncestor, resolveCommit, whereItLeavesRemotes } from "../../git/history.ts";
import { isSerious } from "../core/cancel.ts";
import { baseNames, nearestBase } from "../scope/base.ts";
import { scopeFrom } from "../scope/scope.ts";
import type { Workspace } from "../scope/workspace.ts";
import { moveFirstSight } from "./catch-up.ts";
import { type Gate, hasMoreThanUnreviewedFiles, judgeGate, workspaceToJudge } from "./gate.ts";

/** One of the lines that git gives a pre-push hook. An id is undefined where git gives zeros. */
export interface PushedRef {
  source: string;
  id?: string;
  target: string;
  /** The id that the target has on the remote now. This repository may not have that object. */
  oldId?: string;
}

export interface Refusal {
  target: string;
  workspace: Workspace;
  gate: Gate;
}

export async function judgePush(context: Context, checkout: Checkout, refs: PushedRef[]): Promise<Refusal[]> {
  const pushed = refs.flatMap(({ oldId }) => oldId ?? []);
  const refusals: Refusal[] = [];
  for (const ref of refs) {
    const { source, id, target } = ref;
    if (!id || target.startsWith(NOTES)) continue;
    const isTag = target.startsWith(TAGS);
    const tip = isTag ? await resolveCommit(checkout.root, id) : id;
    if (!tip) continue;
    const remoteForks = await whereItLeavesRemotes(checkout.root, tip, pushed);
    if (isTag && remoteForks[0] === tip) continue;
    const workspace = await workspaceToJudge(context, checkout, tip, source);
    const gate = await judgeRef(workspace, ref, remoteForks, pushed);
    if (gate && !gate.isPassed) refusals.push({ target, workspace, gate });
  }
  return refusals;
}

/** Returns the gate that decides whether the ref may be pushed, or undefined if nothing blocks the push. */
async function judgeRef(
  workspace: Workspace,
  ref: PushedRef,
  remoteForks: string[],
  pushed: string[],
): Promise<Gate | undefined> {
  const ofBranch = await judgeGate(workspace, { excludes: [], pushed });
  if (remoteForks.length === 0) return judgeUnshared(workspace, ref, ofBranch);
  if (hasMoreThanUnreviewedFiles(ofBranch)) return ofBranch;
  const gainedFrom = await startOfGain(workspace, ref, ofBranch);
  const ofGain = gainedFrom ? await judgeGate(workspace, scopeFrom(workspace, gainedFrom)) : undefined;
  // A minor matter of judgment does not hold up work that is already on a remote.
  if (ofGain && hasMoreThanUnreviewedFiles({ ...ofGain, findings: ofGain.findings.filter(isSerious) })) return ofGain;
  if (ofBranch.isPassed || remoteForks[0] === workspace.status.head) return undefined;

  const ofDefault = await nearestBase({ ...workspace, branch: undefined }, { onlyRemote: true }).catch(() => undefined);
  const starts = new Set([...(await newestOf(workspace, remoteForks)), ...(ofDefault ? [ofDefault.fork] : [])]);
  const gates = [ofBranch];
  for (const start of starts) {
    if (start !== ofBranch.scope?.start) gates.push(await judgeFromRemote(workspace, start, ofBranch));
  }
  return unreviewedFromAll(gates);
}

/**
 * Judges a history that no remote shares. If its start is unknown too, all of its files are new, and that is noted as
 * the branch's start. Otherwise the next `review` would start at the tip, and the push would then pass unread.
 */
async function judgeUnshared(workspace: Workspace, { source }: PushedRef, ofBranch: Gate): Promise<Gate> {
  if (ofBranch.obstacle?.cause !== "no-base") {
    if (ofBranch.scope?.start)
      workspace.context.report.warn(`No remote shares the history of ${source}, so it is judged only from its base.`);
    return ofBranch;
  }
  await moveFirstSight(workspace, null);
  return judgeGate(workspace, { excludes: [] });
}

/**
 * Drops each commit that is an ancestor of another in the list. A diff from an older commit would not show that a line
 * added later has been dropped.
 */
async function newestOf({ checkout }: Workspace, commits: string[]): Promise<string[]> {
  const newest: string[] = [];
  for (const commit of commits) {
    const others = commits.filter((other) => other !== commit);
    const isOlder = await Promise.all(others.map((other) => isAncestor(checkout.root, commit, other)));
    if (!isOlder.includes(true)) newest.push(commit);
  }
  return newest;
}

/**
 * Judges the tip from a commit that a remote has. If that commit lacks the base's edits to a file, it cannot show
 * whether the tip has dropped them, so it does not vouch for that file.
 */
async function judgeFromRemote(workspace: Workspace, start: string, ofBranch: Gate): Promise<Gate> {
  const { root } = workspace.checkout;
  const gate = await judgeGate(workspace, scopeFrom(workspace, start));
  const base = ofBranch.scope?.start;
  const fork = base && (await forkPoint(root, start, base));
  const edited = fork ? await differencesBetween(root, fork, base) : new Map();
  const doubtful = ofBranch.unreviewed.filter((path) => edited.has(path));
  return doubtful.length > 0 ? { ...ofBranch, unreviewed: [...new Set([...gate.unreviewed, ...doubtful])] } : gate;
}

/**
 * Returns the commit from which the target advances, if the push gives it more than the branch's own change. Commits
 * that a topic branch takes from its base do not count as a gain.
 */
async function startOfGain(
  { checkout, status, branches }: Workspace,
  { target, oldId }: PushedRef,
  { scope }: Gate,
): Promise<string | undefined> {
  const isTopic = scope?.name && scope.start !== status.head && !baseNames(branches).includes(shortName(target));
  const start = oldId && status.head && !isTopic ? await forkPoint(checkout.root, oldId, status.head) : undefined;
  return start === scope?.start || start === status.head ? undefined : start;
}

/**
 * Returns the gate with the fewest unreviewed files, listing only the files that are unreviewed from every start.
 * Returns undefined if there are no such files.
 */
function unreviewedFromAll(gates: Gate[]): Gate | undefined {
  // Ignore a gate that has an obstacle and no unreviewed files. It could not compute its diff, so its empty list proves
  // nothing.
  const judged = gates.filter(({ unreviewed, obstacle }) => unreviewed.length > 0 || !obstacle);
  const [nearest] = judged.toSorted((a, b) => a.unreviewed.length - b.unreviewed.length);
  if (!nearest) return gates.at(-1);
  const paths = judged
    .map(({ unreviewed, formerPaths }) => new Set([...unreviewed, ...formerPaths]))
    .reduce((common, each) => common.intersection(each));
  return paths.size > 0 ? { ...nearest, unreviewed: [...paths].sort() } : undefined;
}
