import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Context } from "../../base/context.ts";
import { listFolder, readOwnJson, stateFolder } from "../../base/files.ts";
import { asObject, asString } from "../../base/json.ts";
import { checksum } from "../../base/text.ts";
import { type Branch, LOCAL, listBranches, shortName } from "../../git/branches.ts";
import { branchBeingRebased, type Checkout } from "../../git/checkout.ts";
import { resolveCommit } from "../../git/history.ts";
import { type Repository, withObjects } from "../../git/run.ts";
import { readStatus, type Status } from "../../git/status.ts";
import { Journal } from "../store/journal.ts";
import { objectFolders } from "../store/snapshots.ts";

/** A checkout as one look found it, with the journal of its branch. */
export interface Workspace {
  context: Context;
  checkout: Checkout;
  /** Outside git there is no HEAD, and nothing is dirty. */
  status: Status;
  branches: Map<string, Branch>;
  /** Undefined in a detached worktree, and outside git. */
  branch?: string;
  journal: Journal;
}

/** Where release 0.1's hook kept the commit that it measured from. */
const RELEASED_MARKER = "codex-pane-reviewed.json";

export async function openWorkspace(context: Context, checkout: Checkout): Promise<Workspace> {
  if (!checkout.git) return workspaceAt(context, checkout, { head: null, dirty: new Map() }, new Map());
  const [status, branches] = await Promise.all([readStatus(checkout.root), listBranches(checkout.root)]);
  return workspaceAt(
    context,
    checkout,
    { ...status, branch: status.branch ?? branchBeingRebased(checkout.git) },
    branches,
  );
}

export function workspaceAt(
  context: Context,
  checkout: Checkout,
  status: Status,
  branches: Map<string, Branch>,
): Workspace {
  const { root, git } = checkout;
  const store = git ? join(git.common, "codex-pane") : join(stateFolder(), "reviews", checksum(root));
  const worktree = git && git.own !== git.common ? basename(git.own) : "";
  const key = status.branch === undefined ? detachedKey(worktree) : branchKey(status.branch);
  return { context, checkout, status, branches, branch: status.branch, journal: new Journal(store, key) };
}

/** The user's repository, with the objects that the store keeps for this branch. */
export function repositoryOf({ checkout, journal }: Workspace): Repository {
  return withObjects(checkout.root, objectFolders(journal));
}

/** A digest, since a name may have slashes, or differ from another only in letter case. */
export function branchKey(branch: string): string {
  return checksum(branch).slice(0, 12);
}

export function localBranches({ branches }: Workspace): string[] {
  return [...branches.keys()].filter((ref) => ref.startsWith(LOCAL)).map(shortName);
}

/** The keys of the branches and worktrees that exist. */
export function livingKeys(workspace: Workspace): Set<string> {
  const { checkout, journal } = workspace;
  const worktrees = checkout.git ? listFolder(join(checkout.git.common, "worktrees")) : [];
  return new Set([journal.key, ...localBranches(workspace).map(branchKey), ...["", ...worktrees].map(detachedKey)]);
}

/** Notes where the branch stands, if nobody has yet. Where there is no base, reviews start from there. */
export async function noteFirstSight({ checkout, status, journal }: Workspace): Promise<void> {
  if (!checkout.git || journal.ledger.firstSeen) return;
  const marker = join(checkout.git.own, RELEASED_MARKER);
  const marked = asString(asObject(readOwnJson(marker)).head);
  const commit = (marked && (await resolveCommit(checkout.root, marked))) || status.head;
  journal.append(({ firstSeen }) => (firstSeen ? [] : [{ type: "first-seen", commit }]));
  rmSync(marker, { force: true });
}

function detachedKey(worktree: string): string {
  return `detached-${branchKey(worktree)}`;
}
