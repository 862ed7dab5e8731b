import type { Context } from "../../base/context.ts";
import { hasCause } from "../../base/failure.ts";
import type { Deadline } from "../../base/time.ts";
import { findPane } from "../observe/find.ts";
import type { Observation } from "../observe/observation.ts";
import { observeAgain } from "../observe/observe.ts";
import { occupancy } from "../observe/occupancy.ts";
import { turnState } from "../observe/turn-state.ts";
import { turnPace, watchUntil } from "../observe/watch.ts";

/**
 * Makes an attempt with `found`, a fresh look at the pane, and again whenever the turn that made it `busy` is over.
 * The guarded write picks one winner among those who wait, so there is no queue to keep.
 */
export async function whenFree<T>(
  context: Context,
  root: string,
  deadline: Deadline,
  found: Observation | undefined,
  attempt: (found: Observation | undefined) => Promise<T>,
): Promise<T> {
  for (let observation = found; ; observation = await findPane(context, root)) {
    try {
      return await attempt(observation);
    } catch (error) {
      if (!hasCause(error, "busy") || deadline.passed) throw error;
      context.report.progress("Waiting for the running turn to end");
      const before = observation ?? (await findPane(context, root));
      if (!before) continue;
      // A dialog ends the wait too, since the caller has to hear of it.
      const isOver = (now: Observation): boolean =>
        occupancy(now).is !== "busy" || turnState(now).is === "unended" || deadline.passed;
      const after = await watchUntil(
        context,
        await observeAgain(context, before),
        isOver,
        turnPace(context, () => deadline.leftMs),
      );
      if (occupancy(after).is === "busy") throw error;
    }
  }
}
