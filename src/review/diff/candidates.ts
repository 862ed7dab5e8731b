// Lists the files that may differ between a scope's start and the present, before their content is compared.
import { Failure } from "../../base/failure.ts";
import { type Difference, differencesBetween, resolveCommit } from "../../git/history.ts";
import { type DirtyFile, readStatus } from "../../git/status.ts";
import type { Version } from "../../git/versions.ts";
import type { PresentScope } from "../scope/follow.ts";
import { pathspecsOf } from "../scope/scope.ts";
import { Tree } from "../scope/tree.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";

export interface Candidate {
  path: string;
  before: Version | null;
  present: DirtyFile["present"];
  partlyStaged?: boolean;
  changedInside?: boolean;
}

export async function listCandidates(workspace: Workspace, scope: PresentScope): Promise<Candidate[]> {
  const candidates = scope.commit
    ? await ofCommit(workspace, scope, scope.commit)
    : await since(workspace, scope, scope.start);
  const mayDiffer = ({ before, present, changedInside }: Candidate): boolean =>
    present.is !== "staged" || present.version !== before || changedInside === true;
  return [...candidates.values()].filter(mayDiffer).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Lists the files that have committed changes since `commit`, and the files that have uncommitted changes. */
async function since(
  workspace: Workspace,
  scope: PresentScope,
  commit: string | null,
): Promise<Map<string, Candidate>> {
  const { checkout, status } = workspace;
  const pathspecs = pathspecsOf(scope);
  const mustFilter = pathspecs.length > 0 && status.dirty.size > 0;
  const [committed, { dirty }] = await Promise.all([
    between(workspace, scope, commit, status.head),
    mustFilter ? readStatus(checkout.root, pathspecs) : status,
  ]);
  const candidates = new Map(committed.entries().map(([path, difference]) => [path, asCandidate(path, difference)]));
  for (const [path, file] of dirty) {
    const { before } = committed.get(path) ?? { before: file.committed };
    candidates.set(path, { path, before, ...file });
  }
  return candidates;
}

/** Lists the files that the commit changed, plus the current state of each file that was touched since round 1. */
async function ofCommit(
  workspace: Workspace,
  scope: PresentScope,
  commit: NonNullable<PresentScope["commit"]>,
): Promise<Map<string, Candidate>> {
  const [own, touched, sinceFork] = await Promise.all([
    between(workspace, scope, scope.start, commit.id),
    since(workspace, scope, commit.since.head),
    scope.newFork ? since(workspace, scope, scope.newFork) : undefined,
  ]);
  const candidates = new Map(own.entries().map(([path, difference]) => [path, asCandidate(path, difference)]));
  const dirtyInRoundOne = new Set(commit.since.dirty);
  const tree = new Tree(workspace);
  for (const [path, file] of touched) {
    if (dirtyInRoundOne.has(tree.fingerprintOf(path))) continue;
    const authorsEdit = sinceFork ? sinceFork.get(path) : file;
    const inCommit = own.get(path);
    if (authorsEdit)
      candidates.set(path, inCommit && !sinceFork ? { ...authorsEdit, before: inCommit.before } : authorsEdit);
  }
  return candidates;
}

async function between(
  workspace: Workspace,
  scope: PresentScope,
  from: string | null,
  to: string | null,
): Promise<Map<string, Difference>> {
  const repository = repositoryOf(workspace);
  try {
    return await differencesBetween(repository, from, to, pathspecsOf(scope));
  } catch (error) {
    if (!from || (await resolveCommit(repository, from))) throw error;
    throw new Failure({
      cause: "missing-history",
      commit: from,
      shallow: workspace.checkout.git?.shallow === true,
    });
  }
}

function asCandidate(path: string, { before, after }: Difference): Candidate {
  return { path, before, present: { is: "staged", version: after } };
}
