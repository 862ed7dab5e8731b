// Works out the scope of a review, which round 1 then pins.
import { realpathSync } from "node:fs";
import { Failure } from "../../base/failure.ts";
import { readText } from "../../base/files.ts";
import { formerNames, LOCAL, REMOTE, shortName } from "../../git/branches.ts";
import {
  forkPoint,
  isAncestor,
  parentOf,
  resolveBranch,
  resolveCommit,
  whereItLeavesRemotes,
} from "../../git/history.ts";
import { MARKS } from "../core/marks.ts";
import type { Scope } from "../core/records.ts";
import { type BaseOptions, isUsualBase, namedBase, nearestBase } from "./base.ts";
import { noteOf, type Tree } from "./tree.ts";
import { labelOf, repositoryOf, type Workspace } from "./workspace.ts";

export interface ScopeFlags {
  uncommitted?: boolean;
  base?: string;
  commit?: string;
  plan?: string;
  /** Pathspecs, relative to the checkout's root. */
  paths: string[];
  excludes: string[];
}

/** Returns the scope that the flags name, or undefined if they name none. */
export async function namedScope(workspace: Workspace, flags: ScopeFlags, tree: Tree): Promise<Scope | undefined> {
  const { paths, excludes } = flags;
  if (flags.plan) {
    await readText(flags.plan);
    return { kind: "plan", name: realpathSync(flags.plan), start: null, paths: [], excludes: [] };
  }
  if (flags.base) return baseScope(workspace, flags.base, flags);
  if (flags.uncommitted) {
    requireGit(workspace);
    return { kind: "uncommitted", name: "", start: workspace.status.head, paths, excludes };
  }
  if (!flags.commit) return undefined;
  const id = await requireCommit(workspace, "--commit", flags.commit);
  const start = await parentOf(workspace.checkout.root, id);
  return { kind: "commit", name: flags.commit, start, commit: { id, since: noteOf(tree) }, paths, excludes };
}

/**
 * Returns the scope of all changes since the fork point. With no base, the scope starts where the branch was first
 * seen. Returns undefined if there is no base and the branch was never seen.
 */
export async function defaultScope(
  workspace: Workspace,
  { paths, excludes }: Pick<Scope, "paths" | "excludes">,
  options: BaseOptions = {},
): Promise<Scope | undefined> {
  requireGit(workspace);
  const base = await nearestBase(workspace, options);
  if (base) return { kind: "branch", name: shortName(base.ref), start: base.fork, paths, excludes };
  const start = workspace.status.head && (await firstSight(workspace));
  return start === undefined ? undefined : { kind: "branch", name: "", start, paths, excludes };
}

/** Returns the default scope if it starts at the base that `review --base` named, and not at a nearer one. */
export async function scopeFromNamedBase(
  workspace: Workspace,
  pathspecs: Pick<Scope, "paths" | "excludes">,
): Promise<Scope | undefined> {
  const { checkout, status } = workspace;
  const named = namedBase(workspace);
  if (!named || !status.head) return undefined;
  const [scope, fork] = await Promise.all([
    defaultScope(workspace, pathspecs),
    forkPoint(checkout.root, named.commit, status.head),
  ]);
  return scope?.start === fork ? scope : undefined;
}

/**
 * Returns the gate's scope when no flag names a base. This is the default scope, unless that would leave out unpushed
 * commits, in which case it is a scope of kind `base` that includes them. `pushed` lists commits that a remote is known
 * to have, in addition to those on the remote-tracking branches.
 */
export async function gateScope(
  workspace: Workspace,
  pathspecs: Pick<Scope, "paths" | "excludes">,
  pushed: string[] = [],
): Promise<Scope | undefined> {
  const { checkout, status, branches } = workspace;
  const scope = await defaultScope(workspace, pathspecs, { ignoresNamedBase: true });
  if (!status.head || scope?.start === null || branches.has(REMOTE + scope?.name)) return scope;
  const remote = await nearestBase(workspace, { onlyRemote: true });
  if (remote && remote.fork === scope?.start) return scope;

  const start = scope?.start ?? status.head;
  const [edge] = await whereItLeavesRemotes(checkout.root, start, pushed);
  // The local main may be ahead of the remote's by commits that were pushed as another branch.
  const isAhead = remote && isUsualBase(scope?.name) && (await isAncestor(checkout.root, remote.fork, start));
  if (edge === start && !isAhead) return scope;
  if (remote) return { kind: "base", name: shortName(remote.ref), start: remote.fork, ...pathspecs };
  const shared = edge ?? (await whereItLeavesRemotes(checkout.root, status.head, pushed))[0];
  return shared ? { ...scopeFrom(workspace, shared), ...pathspecs } : scope;
}

/**
 * Returns the scope of all changes since `start`, a commit in HEAD's history. The scope is named after a remote branch
 * if one points to that commit.
 */
export function scopeFrom({ branches }: Workspace, start: string): Scope {
  const branch = branches
    .values()
    .find(({ ref, commit, target }) => ref.startsWith(REMOTE) && !target && commit === start);
  return { kind: "base", name: branch ? shortName(branch.ref) : start.slice(0, 12), start, paths: [], excludes: [] };
}

/** Returns the branch's label, followed by the labels of its former names. */
export async function labelsOf({ checkout, branch, label }: Workspace): Promise<string[]> {
  return [label, ...(branch === undefined ? [] : await formerNames(checkout.root, branch)).map(labelOf)];
}

/**
 * Returns the commit at which the branch was first seen. If that commit was lost after an amend, returns its nearest
 * ancestor that still exists.
 */
export async function firstSight(workspace: Workspace): Promise<string | null | undefined> {
  const { store, label, status } = workspace;
  const labels = store.ledger.notes[label]?.firstSeen || store.isEmpty ? [label] : await labelsOf(workspace);
  const { notes } = store.load(labels.map(MARKS.label));
  const [seen] = labels.flatMap((each) => notes[each]?.firstSeen ?? []);
  for (const commit of seen ? [seen.commit, ...(seen.ancestors ?? [])] : []) {
    if (commit === null || commit === status.head || (await resolveCommit(repositoryOf(workspace), commit)))
      return commit;
  }
  return undefined;
}

/**
 * Checks whether the scope is empty only because its start is unknown. On a topic branch with no base, an empty scope
 * means that the work was committed before the branch was first seen, not that there is no work.
 */
export function hasNoKnownStart(
  { branch, status, store, label }: Workspace,
  { kind, name }: Scope,
  { patches, skipped }: Record<"patches" | "skipped", unknown[]>,
): boolean {
  const hasNoBase = kind === "branch" && name === "" && status.head !== null && !isUsualBase(branch);
  const isFirstReview = !store.ledger.loops.some((loop) => loop.label === label);
  return hasNoBase && isFirstReview && patches.length + skipped.length === 0;
}

export async function baseScope(
  workspace: Workspace,
  name: string,
  { paths, excludes }: Pick<Scope, "paths" | "excludes">,
): Promise<Scope> {
  const { checkout, status, branch } = workspace;
  const [commit, ref] = await Promise.all([
    requireCommit(workspace, "--base", name),
    resolveBranch(checkout.root, name),
  ]);
  const start = status.head && (await forkPoint(checkout.root, commit, status.head));
  if (!start) throw new Failure({ cause: "no-shared-history", ref: name, shallow: checkout.git?.shallow === true });
  return { kind: "base", name, start, follows: ref === LOCAL + branch ? undefined : ref, paths, excludes };
}

export function describeScope(scope: Scope, head: string | null): string {
  const only = scope.paths.length > 0 ? ` in ${scope.paths.join(" ")}` : "";
  const except = scope.excludes.length > 0 ? ` except ${scope.excludes.join(" ")}` : "";
  return describeWhole(scope, head) + only + except;
}

export function pathspecsOf({ paths, excludes }: Pick<Scope, "paths" | "excludes">): string[] {
  const negate = (pathspec: string): string => {
    if (pathspec.startsWith(":(")) return `:(exclude,${pathspec.slice(2)}`;
    return pathspec.startsWith(":") ? `:!${pathspec.slice(1)}` : `:(exclude)${pathspec}`;
  };
  return [...paths, ...excludes.map(negate)];
}

async function requireCommit(workspace: Workspace, flag: string, ref: string): Promise<string> {
  requireGit(workspace);
  const commit = await resolveCommit(workspace.checkout.root, ref);
  if (!commit) throw new Failure({ cause: "unknown-commit", flag, ref, shallow: workspace.checkout.git?.shallow });
  return commit;
}

export function requireGit({ checkout }: Pick<Workspace, "checkout">): void {
  if (!checkout.git) throw new Failure({ cause: "outside-git", root: checkout.root });
  if (checkout.jjWorkspace)
    throw new Failure({ cause: "jj-workspace", folder: checkout.jjWorkspace, root: checkout.root });
}

function describeWhole({ kind, name, start, commit }: Scope, head: string | null): string {
  if (kind === "plan") return `the plan ${name}`;
  if (commit) return `commit ${commit.id.slice(0, 12)}`;
  if (name !== "") return `the branch against ${name}`;
  if (start === head) return "the uncommitted changes";
  return start ? `the changes since ${start.slice(0, 12)}` : "all files";
}
