// Chooses which of the work's loops a call of `review` continues, and with which scope.
import { existsSync } from "node:fs";
import { Failure } from "../../base/failure.ts";
import type { Asked } from "../core/decide.ts";
import { findingNamed } from "../core/names.ts";
import type { Loop, Scope } from "../core/records.ts";
import type { Work } from "../core/select.ts";
import { isOpen, isPlan } from "../core/standing.ts";
import { listCandidates } from "../diff/candidates.ts";
import { differsFrom } from "../diff/snapshot.ts";
import { findRewrite, followScope, type PresentScope } from "../scope/follow.ts";
import { requireGit, type ScopeFlags } from "../scope/scope.ts";
import type { Tree } from "../scope/tree.ts";
import type { Workspace } from "../scope/workspace.ts";

/** One call of `review`. */
export interface ReviewRequest extends Asked {
  scope: ScopeFlags;
  /** The conversation whose loop the call should resume. */
  conversation?: string;
  reviewer?: string;
  native: boolean;
  dryRun: boolean;
}

export interface Choice {
  /** `loop` is the loop that the call continues, and `replaces` lists the open loops that the call ends. */
  loop?: Loop;
  replaces: Loop[];
  scope: PresentScope;
}

/**
 * Chooses the loop and the scope for a call. `named` is the scope that the call's flags name, and `whole` is the scope
 * of all the work.
 */
export async function chooseLoop(
  workspace: Workspace,
  request: ReviewRequest,
  work: Work,
  { named, whole, tree }: { named?: Scope; whole?: Scope; tree: Tree },
): Promise<Choice> {
  const { status } = workspace;
  const { paths, excludes } = request.scope;
  const open = work.loops
    .filter((loop) => isOpen(work, loop) && (!isPlan(loop) || existsSync(loop.scope.name)))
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

/** Returns the latest open loop with a finding that the claims name, or else the loop of the given conversation. */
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

/**
 * Picks the loop for a call that names none. It prefers a loop about the working code, then a loop about one commit. It
 * picks a plan's loop only if the call cannot be about code.
 */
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

/**
 * Returns the scope with which a loop continues. The start stays pinned. The loop also keeps its pathspecs, unless the
 * call names a scope or gives other pathspecs.
 */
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
