// Inspects the files once for a call of `review`, to find which work they belong to, which loop the call continues, and
// what its scope is.
import { Failure, hasCause } from "../../base/failure.ts";
import type { Loop, ReviewedChange, Scope } from "../core/records.ts";
import { type PresentChange, select } from "../core/select.ts";
import { changeOf } from "../diff/hunks.ts";
import { type Snapshot, takeSnapshot } from "../diff/snapshot.ts";
import type { PresentScope } from "../scope/follow.ts";
import { defaultScope, describeScope, gateScope, namedScope } from "../scope/scope.ts";
import { Tree } from "../scope/tree.ts";
import type { Workspace } from "../scope/workspace.ts";
import { type Choice, chooseLoop, type ReviewRequest } from "./choose.ts";
import { presentChange } from "./present.ts";

export interface Look extends Choice, Disposable {
  tree: Tree;
  change: PresentChange;
  /** The files in scope, or the failure that explains why the scope is too large. */
  content: ScopeContent | Failure;
}

export interface ScopeContent {
  snapshot: Snapshot;
  subject: ReviewedChange;
}

export async function lookFor(workspace: Workspace, request: ReviewRequest): Promise<Look> {
  using snapshots = new DisposableStack();
  const snapshotOf = sharedSnapshots(workspace, snapshots);
  const tree = new Tree(workspace);
  const named = await namedScope(workspace, request.scope, tree);
  const whole = await wholeScope(workspace, request.scope, named);
  const ofWhole = whole && (await snapshotOf(whole));
  const claims = request.claims.map(({ id }) => id);
  const present = await presentChange(workspace, whole, ofWhole instanceof Failure ? undefined : ofWhole, claims);

  const work = select(workspace.store.ledger, present);
  const choice = await chooseLoop(workspace, request, work, { named, whole, tree });
  const { loop, replaces } = choice;
  let { scope } = choice;
  if (request.native && scope.kind === "plan") throw new Failure({ cause: "no-native-review", of: "a plan" });
  // If the work was pushed during the loop, its start stays pinned, so a pull brings other people's files into scope.
  const isLeftBehind = loop?.scope.kind === "branch" && whole && scope.start !== whole.start;
  if (isLeftBehind && scope.paths.length === 0 && hasCause(await snapshotOf(scope), "too-large")) {
    scope = { ...scope, paths: ownPaths(loop, present) };
  }

  const snapshot = await snapshotOf(scope);
  if (hasCause(snapshot, "missing-history")) throw snapshot;
  const content =
    snapshot instanceof Failure ? snapshot : { snapshot, subject: subjectOf(workspace, scope, snapshot, tree) };
  const kept = snapshots.move();
  const change = { ...present, own: loop ? [loop.id] : [] };
  return { tree, change, loop, replaces, scope, content, [Symbol.dispose]: () => kept.dispose() };
}

/** Describes the branch's whole change as the gate sees it, for a call that reviews nothing. */
export async function lookAtBranch(workspace: Workspace, claims: string[] = []): Promise<PresentChange> {
  const hasLoops = workspace.checkout.git && !workspace.store.isEmpty;
  const scope = hasLoops
    ? await gateScope(workspace, { paths: [], excludes: [] }).catch(unlessNoSharedHistory)
    : undefined;
  const snapshot = scope && (await trySnapshot(workspace, scope));
  using files = snapshot instanceof Failure ? undefined : snapshot;
  return await presentChange(workspace, scope, files, claims);
}

/** Returns a function that takes snapshots, and reuses one snapshot for all scopes that select the same files. */
function sharedSnapshots(
  workspace: Workspace,
  stack: DisposableStack,
): (scope: PresentScope) => Promise<Snapshot | Failure> {
  const taken = new Map<string, Snapshot | Failure>();
  return async (scope) => {
    const { kind, name, start, commit, paths, excludes, newFork } = scope;
    const key = JSON.stringify([kind === "plan" && name, start, commit, paths, excludes, newFork]);
    const earlier = taken.get(key);
    if (earlier) return earlier;
    const snapshot = await trySnapshot(workspace, scope);
    taken.set(key, snapshot instanceof Failure ? snapshot : stack.use(snapshot));
    return snapshot;
  };
}

/** Returns pathspecs for the files of the loop's rounds and the files of the present change. */
function ownPaths(loop: Loop, { paths }: PresentChange): string[] {
  const reviewed = loop.contents.flatMap(({ changes }) => changes.map(({ path }) => path));
  return [...new Set([...reviewed, ...paths])].map((path) => (/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path));
}

async function trySnapshot(workspace: Workspace, scope: PresentScope): Promise<Snapshot | Failure> {
  try {
    return await takeSnapshot(workspace, scope);
  } catch (error) {
    if (hasCause(error, "too-large", "missing-history")) return error;
    throw error;
  }
}

/**
 * Returns the scope that is used to find the loops of the present work, whichever part of the branch the call asks to
 * review. A call that names its own scope can proceed without it, and the review of a plan does not need it.
 */
async function wholeScope(
  workspace: Workspace,
  pathspecs: Pick<Scope, "paths" | "excludes">,
  named: Scope | undefined,
): Promise<Scope | undefined> {
  if (named?.kind === "base" || named?.commit) return named;
  if (!workspace.checkout.git || named?.kind === "plan") return undefined;
  const scope = defaultScope(workspace, pathspecs);
  return named ? scope.catch(unlessNoSharedHistory) : scope;
}

function unlessNoSharedHistory(error: unknown): undefined {
  if (!hasCause(error, "no-shared-history")) throw error;
}

function subjectOf({ status }: Workspace, scope: Scope, { patches, skipped }: Snapshot, tree: Tree): ReviewedChange {
  return {
    label: describeScope(scope, status.head),
    start: scope.start,
    head: status.head,
    changes: patches.map(changeOf),
    skipped,
    lines: patches.reduce((total, { lines }) => total + lines, 0),
    tree: tree.digest(scope.name),
  };
}
