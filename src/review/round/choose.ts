// Which loop a call of `review` belongs to, and what its scope is now.
import { existsSync } from "node:fs";
import { Failure } from "../../base/failure.ts";
import { listCandidates } from "../change/candidates.ts";
import { findRewrite, followScope, type PresentScope } from "../change/follow.ts";
import { defaultScope, namedScope } from "../change/scope.ts";
import { takeSnapshot } from "../change/snapshot.ts";
import type { Tree } from "../change/tree.ts";
import type { Workspace } from "../change/workspace.ts";
import type { Ledger, Loop, Scope } from "../core/records.ts";
import { loopById, openLoops } from "../core/standing.ts";
import { coverageOf } from "../gate/chain.ts";
import type { ReviewRequest } from "../request.ts";
import { Covers } from "../store/approvals.ts";

export interface Choice {
  /** The loop that it continues. */
  loop?: Loop;
  scope: PresentScope;
  /** The open loops that it ends. */
  replaces: Loop[];
}

export async function chooseLoop(workspace: Workspace, request: ReviewRequest, tree: Tree): Promise<Choice> {
  const { ledger } = workspace.journal;
  const open = openLoops(ledger).toReversed();
  const named = await namedScope(workspace, request.scope, tree);
  const asked = loopAskedFor(ledger, request);
  const found = named
    ? await loopWithScope(workspace, [...(asked ? [asked] : []), ...open], named)
    : (asked ?? (await plainLoop(workspace, request, open, tree)));
  const loop = request.isNew ? undefined : found;

  const scope = loop
    ? await continuedScope(workspace, loop, named, request)
    : (named ?? (await freshScope(workspace, request)));
  const isReplaced = (other: Loop): boolean =>
    isSameSubject(other.scope, scope) || (other === found && other.scope.kind !== "plan");
  return { loop, scope, replaces: open.filter((other) => other !== loop && isReplaced(other)) };
}

/** Ends the loops of plans that are gone. */
export function endLostPlans({ journal }: Workspace): void {
  journal.append((ledger) =>
    openLoops(ledger)
      .filter(({ scope }) => scope.kind === "plan" && !existsSync(scope.name))
      .map(({ id }) => ({ type: "ended", loop: id, why: "gone" })),
  );
}

export function isSameSubject(one: Scope, other: Scope): boolean {
  const subjectOf = ({ kind, name, commit }: Scope): string => (kind === "plan" ? name : (commit?.id ?? ""));
  return subjectOf(one) === subjectOf(other);
}

/** The loop that the claims name, or the conversation. */
function loopAskedFor(ledger: Ledger, { claims, conversation }: ReviewRequest): Loop | undefined {
  const open = new Set(openLoops(ledger).map(({ id }) => id));
  const loopOf = (id: string): string | undefined => ledger.findings.find((entry) => entry.id === id)?.loop;
  const inOpenLoops = claims.filter(({ id }) => open.has(loopOf(id) ?? ""));
  const disputed = inOpenLoops.filter(({ as }) => as !== "accepted");
  if (new Set(disputed.map(({ id }) => loopOf(id))).size > 1) {
    throw new Failure({ cause: "claims-span-loops", ids: disputed.map(({ id }) => id) });
  }
  const [claim] = [...disputed, ...inOpenLoops];
  if (claim) return loopById(ledger, loopOf(claim.id) ?? "");
  const resumed = ledger.loops.findLast(
    ({ place }) => place?.conversation && conversation?.startsWith(place.conversation),
  );
  return resumed && (resumed.ended === "replaced" || open.has(resumed.id)) ? resumed : undefined;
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
  tree: Tree,
): Promise<Loop | undefined> {
  const ofCode = open.filter(({ scope }) => scope.kind !== "plan");
  const [plan] = open;
  if (ofCode.length > 0 || !plan) return ofCode.find(({ scope }) => !scope.commit) ?? ofCode[0];
  if (!workspace.checkout.git) return plan;
  const subject = (plan.pending.at(-1) ?? plan.judgement)?.subject;
  if (subject?.tree !== tree.digest(plan.scope.name)) return undefined;

  const code = await defaultScope(workspace, request.scope);
  const files = code ? await listCandidates(workspace, code) : [];
  if (files.every(({ path }) => `${workspace.checkout.root}/${path}` === plan.scope.name)) return plan;
  using snapshot = await takeSnapshot(workspace, plan.scope);
  const isPlanEdited = snapshot.patches[0]?.after !== subject.changes[0]?.after;
  return isPlanEdited && request.intent === undefined ? plan : undefined;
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

/** The default scope. Where it starts at the first sight of the branch, it moves on once all since then is covered. */
async function freshScope(workspace: Workspace, { scope: flags, dryRun }: ReviewRequest): Promise<Scope> {
  const { paths, excludes } = flags;
  const { head } = workspace.status;
  const fromHead: Scope = { kind: "branch", name: "", start: head, paths, excludes };
  const scope = (await defaultScope(workspace, flags)) ?? fromHead;
  if (scope.name !== "" || scope.start === head || !(await isCoveredUpToHead(workspace, scope))) return scope;
  if (!dryRun) workspace.journal.append(() => [{ type: "first-seen", commit: head }]);
  return fromHead;
}

async function isCoveredUpToHead(workspace: Workspace, scope: Scope): Promise<boolean> {
  try {
    const committed = { ...workspace, status: { ...workspace.status, dirty: new Map() } };
    using snapshot = await takeSnapshot(committed, { ...scope, paths: [], excludes: [] });
    return (await coverageOf(snapshot, new Covers(workspace.journal.store))).uncovered.length === 0;
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
}
