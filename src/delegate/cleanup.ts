import { existsSync } from "node:fs";
import { log } from "../base/output.ts";
import { findCheckout } from "../git/checkout.ts";
import { removeWorktree } from "../git/worktree.ts";
import { lookAtAny, notOurs, type Target } from "../pane/find.ts";
import { LAUNCHED_BY } from "../pane/tags.ts";
import { killPane } from "../tmux/write.ts";
import { collectPatch, delegationAt } from "./store.ts";

/** Closes a pane that we or the script launched. A delegation's worktree goes too, once its patch is safe. */
export async function cleanup(target: Target): Promise<{ pane: string | null; patch?: string }> {
  const view = await lookAtAny(target);
  if (view && view.pane.tags.launched_by !== LAUNCHED_BY) throw notOurs(view);
  if (view) await killPane(view.pane);
  const pane = view?.pane.id ?? target.pane ?? null;

  const root = view?.repo ?? (target.pane === undefined ? (await findCheckout(target.repo)).root : undefined);
  const delegation = root && existsSync(root) ? delegationAt(root) : undefined;
  if (!delegation) return { pane };
  if ((await collectPatch(delegation)).isWhole) {
    await removeWorktree(delegation.worktree);
    log.info(`Removed the worktree. Its patch is kept: ${delegation.patch}`);
  } else log.warn(`So the worktree is kept, until you remove it with git: ${delegation.worktree}`);
  return { pane, patch: delegation.patch };
}
