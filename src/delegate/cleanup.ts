import { existsSync } from "node:fs";
import type { Context } from "../base/context.ts";
import { Failure, hasCause } from "../base/failure.ts";
import { closeTurns, latestTurn, runnerOf } from "../claude/turns.ts";
import { endOrphans } from "../codex/orphans.ts";
import { findCheckout } from "../git/checkout.ts";
import { removeWorktree } from "../git/worktree.ts";
import {
  closePane,
  closeStrandedPanes,
  findAnyPane,
  removeScratch,
  resumableThread,
  type Target,
} from "../pane/index.ts";
import { collectPatch, delegationAt, patchOf } from "./store.ts";

export interface Closed {
  pane: string | null;
  /** What `--resume` takes to bring the conversation back. */
  thread: string | null;
  patch?: string;
}

/** Ends a checkout's reviewers. A delegation's worktree goes too, once its patch is safe. */
export async function cleanup(context: Context, target: Target, { ifIdle }: { ifIdle: boolean }): Promise<Closed> {
  const ofCheckout = target.pane === undefined ? (await findCheckout(target.repo)).root : undefined;
  const claude = ofCheckout ? latestTurn(ofCheckout) : undefined;
  if (claude && ifIdle && runnerOf(context, claude)) throw new Failure({ cause: "busy" });
  const found = await findAnyPane(context, target).catch((error: unknown) => {
    // Claude needs no tmux.
    if (!claude || !hasCause(error, "missing-program")) throw error;
    return undefined;
  });
  if (found) await closePane(context, found, { ifIdle });
  await closeStrandedPanes(context);
  await endOrphans();
  if (ofCheckout) {
    closeTurns(context, ofCheckout);
    removeScratch(ofCheckout);
  }
  const closed = {
    pane: found?.pane.id ?? target.pane ?? null,
    thread: (found && resumableThread(found)) ?? claude?.session ?? null,
  };

  const root = found?.repo ?? ofCheckout;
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
