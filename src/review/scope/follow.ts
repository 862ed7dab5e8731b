// Updates a pinned scope after a rebase, a merge from the base, or an amended commit.
import { commitsMadeOn, shortName } from "../../git/branches.ts";
import {
  type Commit,
  differencesBetween,
  forkPoint,
  isAncestor,
  listCommits,
  resolveCommit,
} from "../../git/history.ts";
import type { Change, Loop, Scope } from "../core/records.ts";
import { faultyChanges } from "../core/select.ts";
import { findingsOf, stands } from "../core/standing.ts";
import { type Base, nearestBase } from "./base.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

/** A scope as it stands now. */
export interface PresentScope extends Scope {
  /**
   * The fork point of the base, if the loop reviews one commit and the base has moved since round 1. Changes that came
   * from the base are not the author's.
   */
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
  const isRestacked = scope.follows !== undefined && moved.ref !== scope.follows;
  const name = scope.kind === "branch" || isRestacked ? shortName(moved.ref) : scope.name;
  return { ...scope, start: moved.fork, name, follows: scope.follows && moved.ref };
}

/**
 * Finds the commit in `tip`'s history that replaced `original` in an amend or a rebase. Returns undefined if `original`
 * is still in that history.
 */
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

/**
 * Returns the base if the scope should now start at its fork point. That is so when the fork point is `from` itself,
 * has advanced only over other people's commits, or has moved back because the branch was rebased onto older history.
 */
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

async function presentBase(workspace: Workspace, { kind, start, follows }: Scope): Promise<Base | undefined> {
  if (kind !== "base") return nearestBase(workspace);
  const { root } = workspace.checkout;
  const { head } = workspace.status;
  if (!follows || !head) return undefined;
  const commit = await resolveCommit(root, follows);
  const fork = commit && (await forkPoint(root, commit, head));
  const followed = fork ? { ref: follows, fork } : undefined;
  if (!start || fork === start || (await isAncestor(repositoryOf(workspace), start, head))) return followed;
  // The branch may have been rebased off its parent branch, for example after the parent was squashed into main.
  const usual = await nearestBase(workspace);
  const isNearer = usual && usual.fork !== fork && (!fork || (await isAncestor(root, fork, usual.fork)));
  return isNearer ? usual : followed;
}

/**
 * Checks whether the commits that the base has gained contain the loop's own work. Pushing or merging that work into
 * the base also moves the fork point. The scope must then keep its start, or the work would drop out of the review.
 */
async function holdsOurWork(workspace: Workspace, loop: Loop, base: Base, gained: Commit[]): Promise<boolean> {
  const branches = [...new Set([...loop.branches, ...(workspace.branch ? [workspace.branch] : [])])];
  const made = await Promise.all(branches.map((branch) => commitsMadeOn(workspace.checkout.root, branch)));
  const ours = new Set([...made.flat(), ...loop.contents.map(({ head }) => head)]);
  if (gained.some(({ id }) => ours.has(id))) return true;
  // There may be no reflog, or the work may have been squashed, so compare file contents too. Files without a finding
  // may drop out of the scope, as long as other files stay in it.
  const taken = await differencesBetween(repositoryOf(workspace), loop.scope.start, base.fork);
  const isTaken = ({ path, after }: Change): boolean => taken.get(path)?.after === after;
  const { ledger } = workspace.store;
  const faulty = findingsOf(ledger, loop)
    .filter(stands)
    .flatMap((finding) => faultyChanges(ledger, loop, finding));
  const paths = new Set(faulty.map(({ path }) => path));
  return loop.contents.some(
    ({ changes }) =>
      changes.some((change) => isTaken(change) && paths.has(change.path)) ||
      (changes.length > 0 && changes.every(isTaken)),
  );
}
