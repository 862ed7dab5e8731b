// Judges what a push adds to the remotes, by asking the gate from each commit at which the push leaves them.
import type { Context } from "../../base/context.ts";
import { LOCAL, NOTES, refsAt, shortName, TAGS } from "../../git/branches.ts";
import type { Checkout } from "../../git/checkout.ts";
import { forkPoint, resolveCommit, whereItLeavesRemotes } from "../../git/history.ts";
import { baseNames, nearestBase } from "../change/base.ts";
import { scopeFrom } from "../change/scope.ts";
import type { Workspace } from "../change/workspace.ts";
import { type Gate, judgeGate, workspaceToJudge } from "./gate.ts";

/** One of the lines that git gives a pre-push hook. An id is undefined where git gives zeros. */
export interface PushedRef {
  source: string;
  id?: string;
  target: string;
  /** What the remote has there now. This repository may lack it. */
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
    const edges = await whereItLeavesRemotes(checkout.root, tip, pushed);
    if (isTag && edges[0] === tip) continue;
    const workspace = await workspaceToJudge(context, checkout, tip, source);
    const gate = await judgeRef(workspace, ref, edges, pushed);
    if (gate && !gate.isPassed) refusals.push({ target, workspace, gate });
  }
  return refusals;
}

/** Whether an id is no local branch's, but that of notes or of a tag of a pushed commit. Such an id adds no code. */
export async function isTagOrNotes({ root }: Checkout, id: string): Promise<boolean> {
  const refs = /^[0-9a-f]{40,64}$/.test(id) ? await refsAt(root, id) : [];
  if (refs.length === 0 || refs.some((ref) => ref.startsWith(LOCAL))) return false;
  const commit = refs.some((ref) => ref.startsWith(NOTES)) ? undefined : await resolveCommit(root, id);
  return !commit || (await whereItLeavesRemotes(root, commit))[0] === commit;
}

/** The gate that keeps the ref from being pushed, if one does. */
async function judgeRef(
  workspace: Workspace,
  ref: PushedRef,
  edges: string[],
  pushed: string[],
): Promise<Gate | undefined> {
  const ofBranch = await judgeGate(workspace, { excludes: [], pushed });
  if (edges.length === 0) {
    workspace.context.report.warn(`No remote shares the history of ${ref.source}, so it is judged only from its base.`);
    return ofBranch;
  }
  if (isObjectedTo(ofBranch)) return ofBranch;
  const gainedFrom = await startOfGain(workspace, ref, ofBranch);
  const ofGain = gainedFrom ? await judgeGate(workspace, scopeFrom(workspace, gainedFrom)) : undefined;
  if (ofGain && isObjectedTo(ofGain)) return ofGain;
  if (ofBranch.isPassed || edges[0] === workspace.status.head) return undefined;

  const ofDefault = await nearestBase({ ...workspace, branch: undefined }, { onlyRemote: true }).catch(() => undefined);
  const gates = [ofBranch];
  for (const start of new Set([...edges, ...(ofDefault ? [ofDefault.fork] : [])])) {
    if (start !== ofBranch.scope?.start) gates.push(await judgeGate(workspace, scopeFrom(workspace, start)));
  }
  return unreviewedFromAll(gates);
}

function isObjectedTo({ findings, awaited, undone }: Gate): boolean {
  return findings.length + undone.length > 0 || awaited !== undefined;
}

/** Where the target stands, if it gains more than the branch's own change. What a topic takes from its base is no gain. */
async function startOfGain(
  { checkout, status, branches }: Workspace,
  { target, oldId }: PushedRef,
  { scope }: Gate,
): Promise<string | undefined> {
  const isTopic = scope?.name && scope.start !== status.head && !baseNames(branches).includes(shortName(target));
  const start = oldId && status.head && !isTopic ? await forkPoint(checkout.root, oldId, status.head) : undefined;
  return start === scope?.start || start === status.head ? undefined : start;
}

/** The gate that asks for the least, with only the files that are unreviewed from every start. */
function unreviewedFromAll(gates: Gate[]): Gate | undefined {
  // One with no unreviewed file and an obstacle could not look at the files.
  const judged = gates.filter(({ unreviewed, obstacle }) => unreviewed.length > 0 || !obstacle);
  const [nearest] = judged.toSorted((a, b) => a.unreviewed.length - b.unreviewed.length);
  if (!nearest) return gates.at(-1);
  const paths = judged
    .map(({ unreviewed, formerPaths }) => new Set([...unreviewed, ...formerPaths]))
    .reduce((common, each) => common.intersection(each));
  return paths.size > 0 ? { ...nearest, unreviewed: [...paths].sort() } : undefined;
}
