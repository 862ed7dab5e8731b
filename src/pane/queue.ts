import { Failure } from "../base/failure.ts";
import { progress } from "../base/progress.ts";
import { type Deadline, until } from "../base/time.ts";
import { isOccupied } from "./delivery.ts";
import { findPane } from "./find.ts";
import { look, type View } from "./view.ts";

/**
 * Makes an attempt with `found`, a fresh look at the pane, and again whenever the turn that made it `busy` is over.
 * The guarded write picks one winner among those who wait, so there is no queue to keep.
 */
export async function whenFree<T>(
  root: string,
  deadline: Deadline,
  found: View | undefined,
  attempt: (view: View | undefined) => Promise<T>,
): Promise<T> {
  for (let view = found; ; view = await findPane(root)) {
    try {
      return await attempt(view);
    } catch (error) {
      if (!(error instanceof Failure && error.code === "busy") || deadline.passed) throw error;
      progress("Waiting for the running turn to end");
      if (view) await until(deadline, async () => !isSameTurn(view, await look(view.pane.id)) || undefined);
    }
  }
}

/** A dialog ends the wait too, since the caller has to hear of it. */
function isSameTurn(before: View, now: View | undefined): boolean {
  if (!now || now.pane.tags.turn !== before.pane.tags.turn) return false;
  return isOccupied(now) && (now.activity.state !== "needs-input" || before.activity.state === "needs-input");
}
