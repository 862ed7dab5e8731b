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

/** A checkout as one look found it, with its repository's store. */
export interface Workspace {
  context: Context;
  checkout: Checkout;
  /** Outside git there is no HEAD, and nothing is dirty. */
  status: Status;
  branches: Map<string, Branch>;
  /** Undefined in a detached worktree, and outside git. */
  branch?: string;
  /** What stands for the branch, or the detached worktree, in the ledger. */
  label: string;
  store: Store;
  /** The git command that has stopped half way in these files, such as `rebase`. No gate passes until it ends. */
  unfinished?: string;
}

export async function openWorkspace(context: Context, checkout: Checkout): Promise<Workspace> {
  if (!checkout.git) return workspaceAt(context, checkout, { head: null, dirty: new Map() }, new Map());
  const [status, branches] = await Promise.all([readStatus(checkout.root), listBranches(checkout.root)]);
  const branch = status.branch ?? branchBeingRebased(checkout.git);
  const workspace = workspaceAt(context, checkout, { ...status, branch }, branches);
  return { ...workspace, unfinished: await unfinishedCommand(checkout.root, checkout.git) };
}

/** The same checkout, as it is now. */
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

/** The user's repository, with the objects that the store keeps. */
export function repositoryOf({ checkout, store }: Workspace): Repository {
  return withObjects(checkout.root, objectFolders(store));
}

export function labelOf(branch: string): string {
  return checksum(branch).slice(0, 12);
}
