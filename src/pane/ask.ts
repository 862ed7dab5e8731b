import { Failure } from "../base/failure.ts";
import { progress } from "../base/progress.ts";
import { digest } from "../base/text.ts";
import { Deadline, until } from "../base/time.ts";
import type { Message } from "../codex/input.ts";
import { confirmDelivery, isOccupied } from "./delivery.ts";
import { ensure, STARTUP_SECONDS } from "./ensure.ts";
import { busy, noLog } from "./failures.ts";
import { findPane } from "./find.ts";
import { type LaunchRequest, noteDrift, wantsOtherSettings } from "./launch.ts";
import { requireLog } from "./reply.ts";
import { send } from "./send.ts";
import type { Sent } from "./tags.ts";
import { look, type View } from "./view.ts";
import { type Finished, waitForTurn } from "./wait.ts";
import { witnessFor } from "./witness.ts";

/**
 * Ensure, send and wait. The time limit applies to start-up, and again to the queue and the turn together.
 * `found` is a fresh look at the checkout's pane, if it has one.
 */
export async function ask(
  request: LaunchRequest,
  message: Message,
  seconds: number,
  found: View | undefined,
): Promise<Finished> {
  let deadline = new Deadline(seconds);
  for (let view = found; ; view = await findPane(request.root)) {
    if (view) view = await queue(view, request, message, deadline);
    const joined = view && runningWith(view, request, message);
    if (view && joined) {
      await confirmDelivery(view, joined);
      return finish(view, joined, deadline);
    }
    try {
      const ready = await ensure(request, new Deadline(Math.min(seconds, STARTUP_SECONDS)), view);
      if (ready.launched) deadline = new Deadline(seconds);
      requireLog(ready.view);
      return await finish(ready.view, await send(ready.view, message), deadline);
    } catch (error) {
      // Another caller was first.
      if (!(error instanceof Failure && error.code === "busy") || deadline.passed) throw error;
    }
  }
}

/** Waits for somebody else's turn to end or to ask for a decision. Undefined if the pane has gone. */
async function queue(
  first: View,
  request: LaunchRequest,
  message: Message,
  deadline: Deadline,
): Promise<View | undefined> {
  const mustWait = (view: View): boolean =>
    view.activity.state !== "needs-input" && isOccupied(view) && !runningWith(view, request, message);
  if (!mustWait(first)) return first;
  progress("Waiting for the running turn to end");
  const free = await until(deadline, async () => {
    const view = await look(first.pane.id);
    return view && mustWait(view) ? undefined : { view };
  });
  if (!free) throw busy(first);
  return free.view?.repo === first.repo ? free.view : findPane(request.root);
}

/** The running turn's tag, if it carries this very message, as when an `ask` was killed and is run again. */
function runningWith(view: View, request: LaunchRequest, message: Message): Sent | undefined {
  const { sent } = view;
  if (sent?.hash !== digest(message.text) || sent.pid !== view.pane.pid || !sent.thread) return undefined;
  if (wantsOtherSettings(view, request) || !isOccupied(view)) return undefined;
  const { turn, overtaken } = witnessFor(sent)(view);
  return (turn ? turn.state === "running" : !overtaken) ? sent : undefined;
}

async function finish(view: View, sent: Sent, deadline: Deadline): Promise<Finished> {
  const finished = await waitForTurn(view, sent, deadline);
  if (!finished.turn && sent.kind !== "command") throw noLog(finished.view);
  if (finished.view.pane.pid === sent.pid) await noteDrift(finished.view, finished.turn);
  return finished;
}
