// One look at the files for a call of `review`: whose work they are, which loop the call goes on with, and its scope.
import { existsSync } from "node:fs";
import { Failure, hasCause } from "../../base/failure.ts";
import { digest } from "../../base/text.ts";
import type { Asked } from "../core/decide.ts";
import type { Loop, Scope, Subject } from "../core/records.ts";
import { findingNamed, type PresentChange, select, type Work } from "../core/select.ts";
import { isOpen, isPlan, isSameContent } from "../core/standing.ts";
import { listCandidates } from "./candidates.ts";
import { findRewrite, followScope, type PresentScope } from "./follow.ts";
import { addedLines, type FilePatch } from "./hunks.ts";
import { presentChange } from "./present.ts";
import { defaultScope, describeScope, gateScope, namedScope, requireGit, type ScopeFlags } from "./scope.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";
import { Tree } from "./tree.ts";
import { openWorkspace, type Workspace } from "./workspace.ts";

/** One call of `review`. */
export interface ReviewRequest extends Asked {
  scope: ScopeFlags;
  /** Goes back to the loop that this conversation was about. */
  conversation?: string;
  reviewer?: string;
  native: boolean;
  dryRun: boolean;
}

export interface Look extends Disposable {
  tree: Tree;
  change: PresentChange;
  /** The loop that the call continues, and the open loops that it ends. */
  loop?: Loop;
  replaces: Loop[];
  scope: PresentScope;
  /** The files in scope, or why they are too many. */
  content: { snapshot: Snapshot; subject: Subject } | Failure;
}

const WHOLE = { paths: [], excludes: [] };

export async function lookFor(workspace: Workspace, request: ReviewRequest): Promise<Look> {
  using snapshots = new DisposableStack();
  const taken = new Map<string, Promise<Snapshot | Failure>>();
  const snapshotOf = ({
    kind,
    name,
    start,
    commit,
    paths,
    excludes,
    ...rest
  }: PresentScope): Promise<Snapshot | Failure> =>
    taken.getOrInsertComputed(
      JSON.stringify([kind === "plan" && name, start, commit, paths, excludes, rest.newFork]),
      async () => {
        const snapshot = await trySnapshot(workspace, { kind, name, start, commit, paths, excludes, ...rest });
        return snapshot instanceof Failure ? snapshot : snapshots.use(snapshot);
      },
    );

  const tree = new Tree(workspace);
  const named = await namedScope(workspace, request.scope, tree);
  // Which loops are here does not depend on the part of the branch that the call asks for.
  const whole = named?.kind === "base" || named?.commit ? named : await branchScope(workspace, request.scope, named);
  const ofWhole = whole && (await snapshotOf(whole));
  const claims = request.claims.map(({ id }) => id);
  const present = await presentChange(workspace, whole, ofWhole instanceof Failure ? undefined : ofWhole, claims);

  const { loop, replaces, ...chosen } = await chooseLoop(workspace, request, select(workspace.store.ledger, present), {
    named,
    whole,
    tree,
  });
  const isSwamped =
    loop &&
    whole &&
    chosen.scope.start !== whole.start &&
    chosen.scope.paths.length === 0 &&
    hasCause(await snapshotOf(chosen.scope), "too-large");
  const scope = isSwamped && loop.scope.kind === "branch" ? withOwnPaths(chosen.scope, loop, present) : chosen.scope;
  if (request.native && scope.kind === "plan") throw new Failure({ cause: "no-native-review", of: "a plan" });
  const snapshot = await snapshotOf(scope);
  if (snapshot instanceof Failure && !hasCause(snapshot, "too-large")) throw snapshot;
  const content =
    snapshot instanceof Failure ? snapshot : { snapshot, subject: subjectOf(workspace, scope, snapshot, tree) };
  const kept = snapshots.move();
  const change = { ...present, own: loop ? [loop.id] : [] };
  return { tree, change, loop, replaces, scope, content, [Symbol.dispose]: () => kept.dispose() };
}

/** The branch's whole change as the gate takes it, for a call that reviews nothing. */
export async function lookAtBranch(workspace: Workspace, claims: string[] = []): Promise<PresentChange> {
  const hasLoops = workspace.checkout.git && !workspace.store.isEmpty;
  const scope = hasLoops ? await gateScope(workspace, WHOLE).catch(unlessNoSharedHistory) : undefined;
  const snapshot = scope && (await trySnapshot(workspace, scope));
  using files = snapshot instanceof Failure ? undefined : snapshot;
  return await presentChange(workspace, scope, files, claims);
}

/** Whether the files of a loop's scope, or of a scope that has no loop yet, are no longer those of the subject. */
export async function differsFrom(
  workspace: Workspace,
  of: Loop | PresentScope,
  { changes }: Subject,
): Promise<boolean> {
  try {
    using snapshot = await takeSnapshot(workspace, "scope" in of ? await followScope(workspace, of) : of);
    return !isSameContent(changes, snapshot.patches);
  } catch (error) {
    // What can no longer be worked out is not what was judged.
    if (error instanceof Failure) return true;
    throw error;
  }
}

export function lookAgain({ context, checkout }: Workspace): Promise<Workspace> {
  return openWorkspace(context, checkout);
}

/** The start of work that was pushed in mid-loop stays where it was, so a pull brings other people's files into scope. */
function withOwnPaths(scope: PresentScope, loop: Loop, { paths }: PresentChange): PresentScope {
  const own = loop.contents.flatMap(({ changes }) => changes.map(({ path }) => path));
  return {
    ...scope,
    paths: [...new Set([...own, ...paths])].map((path) => (/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path)),
  };
}

async function trySnapshot(workspace: Workspace, scope: PresentScope): Promise<Snapshot | Failure> {
  try {
    return await takeSnapshot(workspace, scope);
  } catch (error) {
    if (hasCause(error, "too-large", "missing-history")) return error;
    throw error;
  }
}

/** The default scope. A call that names another scope can do without it, and a plan's has no use for it. */
async function branchScope(
  workspace: Workspace,
  pathspecs: Pick<Scope, "paths" | "excludes">,
  named: Scope | undefined,
): Promise<Scope | undefined> {
  if (!workspace.checkout.git || named?.kind === "plan") return undefined;
  return defaultScope(workspace, pathspecs).catch(named && unlessNoSharedHistory);
}

function unlessNoSharedHistory(error: unknown): undefined {
  if (!hasCause(error, "no-shared-history")) throw error;
}

function subjectOf({ status }: Workspace, scope: Scope, { patches, skipped }: Snapshot, tree: Tree): Subject {
  const longestLineOf = (patch: FilePatch): string | undefined => {
    const longest = addedLines(patch).reduce((best, line) => (line.length > best.length ? line : best), "+");
    return status.dirty.has(patch.path) && /\w/.test(longest) ? digest(longest) : undefined;
  };
  const changes = patches.map((patch) => {
    const { path, renamedFrom, before, after, patchId } = patch;
    return { path, renamedFrom, before, after, patchId, longestLine: longestLineOf(patch) };
  });
  return {
    label: describeScope(scope, status.head),
    start: scope.start,
    head: status.head,
    changes,
    skipped,
    lines: patches.reduce((total, { lines }) => total + lines, 0),
    tree: tree.digest(scope.name),
  };
}

async function chooseLoop(
  workspace: Workspace,
  request: ReviewRequest,
  work: Work,
  { named, whole, tree }: { named?: Scope; whole?: Scope; tree: Tree },
): Promise<Pick<Look, "loop" | "scope" | "replaces">> {
  const { store, status } = workspace;
  const { paths, excludes } = request.scope;
  const open = work.loops
    .filter((loop) => isOpen(store.ledger, loop) && (!isPlan(loop) || existsSync(loop.scope.name)))
    .reverse();
  const asked = loopAskedFor(work, open, request);
  const found = named
    ? await loopWithScope(workspace, [...(asked ? [asked] : []), ...open], named)
    : (asked ?? (await plainLoop(workspace, request, open, whole, tree)));
  const loop = request.isNew ? undefined : found;
  if (!loop && !named) requireGit(workspace);

  const fromHead: Scope = { kind: "branch", name: "", start: status.head, paths, excludes };
  const scope = loop ? await continuedScope(workspace, loop, named, request) : (named ?? whole ?? fromHead);
  const isReplaced = (other: Loop): boolean => isSameSubject(other.scope, scope) || (other === found && !isPlan(other));
  return { loop, scope, replaces: open.filter((other) => other !== loop && isReplaced(other)) };
}

function isSameSubject(one: Scope, other: Scope): boolean {
  const subject = ({ kind, name, commit }: Scope): string => (kind === "plan" ? name : (commit?.id ?? ""));
  return subject(one) === subject(other);
}

/** The latest open loop that the claims name, or the loop of the conversation. */
function loopAskedFor(work: Work, open: Loop[], { claims, conversation }: ReviewRequest): Loop | undefined {
  const loopsOf = (some: typeof claims): Loop[] =>
    open.filter(({ id }) => some.some((claim) => findingNamed(work, claim.id)?.loop === id));
  const disputes = claims.filter(({ as }) => as !== "accepted");
  const disputed = loopsOf(disputes);
  if (disputed.length > 1 && disputed.some(isPlan))
    throw new Failure({ cause: "claims-span-loops", ids: disputes.map(({ id }) => id) });
  const resumed = work.loops.findLast(
    ({ place }) => place?.conversation && conversation?.startsWith(place.conversation),
  );
  const mayResume = resumed && (resumed.ended === "replaced" || open.includes(resumed));
  return disputed[0] ?? loopsOf(claims)[0] ?? (mayResume ? resumed : undefined);
}

async function loopWithScope(workspace: Workspace, loops: Loop[], named: Scope): Promise<Loop | undefined> {
  for (const loop of loops) {
    const { scope } = loop;
    if (scope.kind === named.kind && scope.name === named.name) return loop;
    if (scope.commit && named.commit) {
      const isIt = scope.commit.id === named.commit.id;
      if (isIt || (await findRewrite(workspace, scope.commit.id, named.commit.id))?.id === named.commit.id) return loop;
    } else if (isSameSubject(scope, named)) {
      if (scope.start === named.start || (await followScope(workspace, loop)).start === named.start) return loop;
    }
  }
  return undefined;
}

/** The code's loop, else a commit's, else a plan's if the call cannot be about code. */
async function plainLoop(
  workspace: Workspace,
  request: ReviewRequest,
  open: Loop[],
  code: Scope | undefined,
  tree: Tree,
): Promise<Loop | undefined> {
  const ofCode = open.filter((loop) => !isPlan(loop));
  const [plan] = open;
  if (ofCode.length > 0 || !plan) return ofCode.find(({ scope }) => !scope.commit) ?? ofCode[0];
  if (!workspace.checkout.git) return plan;
  const subject = (plan.pending.at(-1) ?? plan.record)?.subject;
  if (subject?.tree !== tree.digest(plan.scope.name)) return undefined;

  const files = code ? await listCandidates(workspace, code) : [];
  if (files.every(({ path }) => `${workspace.checkout.root}/${path}` === plan.scope.name)) return plan;
  return request.intent === undefined && (await differsFrom(workspace, plan, subject)) ? plan : undefined;
}

/** The start stays pinned. Pathspecs stay too, unless the call names a scope or gives others. */
async function continuedScope(
  workspace: Workspace,
  loop: Loop,
  named: Scope | undefined,
  { scope: { paths, excludes } }: ReviewRequest,
): Promise<PresentScope> {
  const scope = await followScope(workspace, loop);
  if (named?.commit && scope.commit && named.name !== scope.name) {
    return {
      ...scope,
      name: named.name,
      start: named.start,
      commit: { ...scope.commit, id: named.commit.id },
      paths,
      excludes,
    };
  }
  if (named) return { ...scope, paths, excludes };
  return {
    ...scope,
    paths: paths.length > 0 ? paths : scope.paths,
    excludes: excludes.length > 0 ? excludes : scope.excludes,
  };
}
