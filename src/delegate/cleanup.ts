import { existsSync } from "node:fs";
import { log } from "../base/output.ts";
import { findCheckout } from "../git/checkout.ts";
import { removeWorktree } from "../git/worktree.ts";
import { resumableThread } from "../pane/conversation.ts";
import { lookAtAny, notOurs, type Target } from "../pane/find.ts";
import { LAUNCHED_BY } from "../pane/tags.ts";
import { killPane } from "../tmux/write.ts";
import { collectPatch, delegationAt } from "./store.ts";

export interface Closed {
  pane: string | null;
  /** What `--resume` takes to bring the conversation back. */
  thread: string | null;
  patch?: string;
}

/** Closes a pane that we or the script launched. A delegation's worktree goes too, once its patch is safe. */
export async function cleanup(target: Target): Promise<Closed> {
  const view = await lookAtAny(target);
  if (view && view.pane.tags.launched_by !== LAUNCHED_BY) throw notOurs(view);
  if (view) await killPane(view.pane);
  const closed = { pane: view?.pane.id ?? target.pane ?? null, thread: (view && resumableThread(view)) ?? null };

  const root = view?.repo ?? (target.pane === undefined ? (await findCheckout(target.repo)).root : undefined);
  const delegation = root && existsSync(root) ? delegationAt(root) : undefined;
  if (!delegation) return closed;
  if ((await collectPatch(delegation)).isWhole) {
    await removeWorktree(delegation.worktree);
    log.info(`Removed the worktree. Its patch is kept: ${delegation.patch}`);
  } else log.warn(`So the worktree is kept, until you remove it with git: ${delegation.worktree}`);
  return { ...closed, patch: delegation.patch };
}
