// How a pinned scope follows a rebase, a merge from the base, or an amended commit.
import { commitsMadeOn, shortName } from "../../git/branches.ts";
import {
  type Commit,
  differencesBetween,
  forkPoint,
  isAncestor,
  listCommits,
  resolveCommit,
} from "../../git/history.ts";
import type { Loop, Scope } from "../core/records.ts";
import { type Base, nearestBase } from "./base.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** A scope as it stands now. */
export interface PresentScope extends Scope {
  /** For a commit's loop: where the base has moved to since round 1. What came with it is not the author's. */
  newFork?: string;
}

const COMMITS_SEARCHED = "--max-count=500";

export async function followScope(workspace: Workspace, loop: Loop): Promise<PresentScope> {
  const { scope } = loop;
  const { head } = workspace.status;
  if (scope.kind === "plan" || !head) return scope;
  if (scope.commit) {
    if (head === scope.commit.since.head) return scope;
    const rewritten = await findRewrite(workspace, scope.commit.id, head);
    const moved = await movedBase(workspace, loop, scope.commit.since.head);
    const commit = { ...scope.commit, id: rewritten?.id ?? scope.commit.id };
    return { ...scope, commit, start: rewritten ? rewritten.parent : scope.start, newFork: moved?.fork };
  }
  const moved = head === loop.contents.at(-1)?.head ? undefined : await movedBase(workspace, loop, scope.start);
  if (!moved) return scope;
  return { ...scope, start: moved.fork, name: scope.kind === "branch" ? shortName(moved.ref) : scope.name };
}

/** The commit in `tip`'s history that an amend or a rebase has made of `original`, if that is gone from it. */
export async function findRewrite(workspace: Workspace, original: string, tip: string): Promise<Commit | undefined> {
  const repository = repositoryOf(workspace);
  if (await isAncestor(repository, original, tip)) return undefined;
  const [[old], newer] = await Promise.all([
    listCommits(repository, "--max-count=1", original),
    listCommits(repository, COMMITS_SEARCHED, tip, `^${original}`),
  ]);
  const byAuthor = newer.filter(({ authorship }) => authorship === old?.authorship);
  return (
    byAuthor.find(({ subject }) => subject === old?.subject) ?? byAuthor.find(({ parent }) => parent === old?.parent)
  );
}

/** The base, if its fork point is where the scope should start: `from` itself, or past commits of others. */
async function movedBase(workspace: Workspace, loop: Loop, from: string | null): Promise<Base | undefined> {
  const repository = repositoryOf(workspace);
  const base = await presentBase(workspace, loop.scope);
  if (!base || !from) return undefined;
  if (base.fork === from) return loop.scope.commit ? undefined : base;
  const gained = await listCommits(repository, base.fork, `^${from}`);
  if (gained.length > 0) return (await holdsOurWork(workspace, loop, base, gained)) ? undefined : base;
  // The branch was moved onto older history.
  const wasFork = loop.scope.name !== "" && !loop.scope.commit;
  return wasFork && !(await isAncestor(repository, from, workspace.status.head ?? "")) ? base : undefined;
}

async function presentBase(workspace: Workspace, { kind, follows }: Scope): Promise<Base | undefined> {
  if (kind !== "base") return nearestBase(workspace);
  const { checkout, status } = workspace;
  const commit = follows && (await resolveCommit(checkout.root, follows));
  const fork = commit && status.head && (await forkPoint(checkout.root, commit, status.head));
  return follows && fork ? { ref: follows, fork } : undefined;
}

/** A push or a merge into the base moves the fork point too. The start must then stay, or the work would drop out. */
async function holdsOurWork(workspace: Workspace, loop: Loop, base: Base, gained: Commit[]): Promise<boolean> {
  const branches = [...new Set([...loop.branches, ...(workspace.branch ? [workspace.branch] : [])])];
  const made = await Promise.all(branches.map((branch) => commitsMadeOn(workspace.checkout.root, branch)));
  const ours = new Set([...made.flat(), ...loop.contents.map(({ head }) => head)]);
  if (gained.some(({ id }) => ours.has(id))) return true;
  // There may be no reflog.
  const taken = await differencesBetween(repositoryOf(workspace), loop.scope.start, base.fork);
  return loop.contents.some(({ changes }) => changes.some(({ path, after }) => taken.get(path)?.after === after));
}
