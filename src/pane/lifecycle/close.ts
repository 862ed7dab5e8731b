import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { scratchFolder, supportFolder } from "../../codex/folders.ts";
import { endDetachedChildren } from "../../codex/orphans.ts";
import { cacheFolder, discard } from "../../sandbox/scratch.ts";
import { killPane, killUnchangedPane } from "../../tmux/write.ts";
import type { Observation } from "../observe/observation.ts";
import { holdsTurn, occupancy } from "../observe/occupancy.ts";
import { busyFailure } from "../observe/problems.ts";
import { LAUNCHED_BY } from "../observe/tags.ts";
import { observeUntilStable } from "../observe/watch.ts";

/**
 * Closes a pane that we or the script launched. With `ifIdle`, one that has a turn is left as it is. The caller
 * removes the pane's folders afterwards, with `removeScratch`.
 */
export async function closePane(context: Context, first: Observation, { ifIdle }: { ifIdle: boolean }): Promise<void> {
  if (first.pane.tags.launched_by !== LAUNCHED_BY) throw new Failure({ cause: "not-ours", target: first.pane.id });
  if (ifIdle) {
    const observation = await observeUntilStable(context, first);
    const state = occupancy(observation);
    // A pane that is starting is another caller's, who is about to send.
    const isInUse = holdsTurn(state) || state.is === "unsure" || state.is === "starting";
    if (isInUse || !(observation.isClosed || (await killUnchangedPane(context, observation.pane))))
      throw busyFailure(observation);
  } else await killPane(context, first.pane);
}

export async function removeScratch(root: string): Promise<void> {
  await endDetachedChildren(scratchFolder(root));
  discard(supportFolder(root));
  discard(scratchFolder(root));
  discard(cacheFolder(root));
}
