import { existsSync } from "node:fs";
import type { Context } from "../base/context.ts";
import { Failure, hasCause } from "../base/failure.ts";
import { sweepHomes } from "../codex/home.ts";
import { endOrphans } from "../codex/orphans.ts";
import { findCheckout } from "../git/checkout.ts";
import { removeWorktree } from "../git/worktree.ts";
import { closeStrandedPanes, removeScratch, type Target } from "../pane/index.ts";
import type { OpenConversation } from "../reviewer/program.ts";
import { REVIEWERS } from "../reviewer/registry.ts";
import { collectPatch, delegationAt, patchOf } from "./store.ts";

export interface Closed {
  pane: string | null;
  /** What `--resume` takes to bring the conversation back. */
  thread: string | null;
  patch?: string;
}

interface CleanupOptions {
  ifIdle: boolean;
  /** Called once the reviewers have ended, while the files in the checkout's scratch folder still exist. */
  saveAnswers(root: string): Promise<void>;
}

/** Ends a checkout's reviewers. A delegation's worktree goes too, once its patch is safe. */
export async function cleanup(
  context: Context,
  target: Target,
  { ifIdle, saveAnswers }: CleanupOptions,
): Promise<Closed> {
  const ofCheckout = target.pane === undefined ? (await findCheckout(target.repo)).root : undefined;
  const open = await findAllOpen(context, target);
  if (ifIdle) for (const conversation of open) conversation.requireIdle?.();
  for (const conversation of open) await conversation.close({ ifIdle });
  await closeStrandedPanes(context);
  await endOrphans();
  sweepHomes();
  const root = open[0]?.repo ?? ofCheckout;
  if (root) await saveAndRemoveScratch(context, root, saveAnswers);
  const closed = {
    pane: open.find(({ pane }) => pane)?.pane ?? target.pane ?? null,
    thread: open.map((conversation) => conversation.thread()).find(Boolean) ?? null,
  };

  const delegation = root && existsSync(root) ? delegationAt(root) : undefined;
  if (!delegation) return closed;
  const { source, worktree, maker } = delegation;
  const patch = patchOf(delegation);
  if (maker !== undefined || (await collectPatch(context, delegation)).isWhole) {
    await removeWorktree(source, worktree);
    context.report.info(`Removed the worktree. Its patch is kept: ${patch}`);
  } else context.report.warn(`So the worktree is kept, until you remove it with git: ${worktree}`);
  return { ...closed, patch };
}

/** Keeps the scratch folder if the answers cannot be saved, because it may hold the only copy of their proof files. */
async function saveAndRemoveScratch(
  context: Context,
  root: string,
  save: CleanupOptions["saveAnswers"],
): Promise<void> {
  try {
    if (existsSync(root)) await save(root);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return context.report.warn("The reviews could not be read, so the reviewer's scratch folder is kept.");
  }
  await removeScratch(root);
}

/** A program that one reviewer lacks, such as tmux, is no reason to leave another's conversation open. */
async function findAllOpen(context: Context, target: Target): Promise<OpenConversation[]> {
  const looks = await Promise.allSettled(
    REVIEWERS.values().map(async ({ load }) => (await load()).findOpen(context, target)),
  );
  const open = looks.flatMap((look) => (look.status === "fulfilled" && look.value) || []);
  for (const look of looks) {
    if (look.status === "rejected" && !(open.length > 0 && hasCause(look.reason, "missing-program"))) throw look.reason;
  }
  return open;
}
