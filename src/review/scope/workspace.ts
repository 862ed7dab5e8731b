import { basename, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { stateFolder } from "../../base/files.ts";
import { checksum } from "../../base/text.ts";
import { type Branch, listBranches } from "../../git/branches.ts";
import { branchBeingRebased, type Checkout, unfinishedCommand } from "../../git/checkout.ts";
import { type Repository, withObjects } from "../../git/run.ts";
import { readStatus, type Status } from "../../git/status.ts";
import { MARKS } from "../core/marks.ts";
import { Store } from "../store/ledger.ts";
import { objectFolders } from "../store/snapshots.ts";

/** The state of a checkout at one moment, together with its repository's store. */
export interface Workspace {
  context: Context;
  checkout: Checkout;
  /** Outside git there is no HEAD, and nothing is dirty. */
  status: Status;
  branches: Map<string, Branch>;
  /** The current branch. It is undefined in a detached worktree and outside git. */
  branch?: string;
  /** The key that identifies the branch, or the detached worktree, in the ledger. */
  label: string;
  store: Store;
  /** The git command that has stopped halfway in this checkout, such as `rebase`. No gate passes until it ends. */
  unfinished?: string;
}

export async function openWorkspace(context: Context, checkout: Checkout): Promise<Workspace> {
  if (!checkout.git) return workspaceAt(context, checkout, { head: null, dirty: new Map() }, new Map());
  const [status, branches] = await Promise.all([readStatus(checkout.root), listBranches(checkout.root)]);
  const branch = status.branch ?? branchBeingRebased(checkout.git);
  const workspace = workspaceAt(context, checkout, { ...status, branch }, branches);
  return { ...workspace, unfinished: await unfinishedCommand(checkout.root, checkout.git) };
}

/** Reads the same checkout again to get its current state. */
export function lookAgain({ context, checkout }: Workspace): Promise<Workspace> {
  return openWorkspace(context, checkout);
}

export function workspaceAt(
  context: Context,
  checkout: Checkout,
  status: Status,
  branches: Map<string, Branch>,
): Workspace {
  const { root, git } = checkout;
  const store = new Store(git ? join(git.common, "codex-pane") : join(stateFolder(), "reviews", checksum(root)));
  const worktree = git && git.own !== git.common ? basename(git.own) : "";
  const label = status.branch === undefined ? `detached-${labelOf(worktree)}` : labelOf(status.branch);
  store.load([MARKS.awake, MARKS.label(label)]);
  return { context, checkout, status, branches, branch: status.branch, label, store };
}

/** Returns the user's repository, extended with the git objects that the store keeps. */
export function repositoryOf({ checkout, store }: Workspace): Repository {
  return withObjects(checkout.root, objectFolders(store));
}

export function labelOf(branch: string): string {
  return checksum(branch).slice(0, 12);
}
