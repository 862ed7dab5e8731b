import { digest } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import type { Message } from "../codex/input.ts";
import { confirmDelivery, isOccupied } from "./delivery.ts";
import { ensure, STARTUP_SECONDS } from "./ensure.ts";
import { noLog } from "./failures.ts";
import { type LaunchRequest, noteDrift, wantsOtherSettings } from "./launch.ts";
import { whenFree } from "./queue.ts";
import { requireLog } from "./reply.ts";
import { send } from "./send.ts";
import type { Sent } from "./tags.ts";
import type { View } from "./view.ts";
import { type Finished, waitForTurn } from "./wait.ts";
import { witnessFor } from "./witness.ts";

/** Ensure, send and wait, behind any turn that is running. */
export function ask(
  request: LaunchRequest,
  message: Message,
  seconds: number,
  found: View | undefined,
): Promise<Finished> {
  const deadline = new Deadline(seconds);
  return whenFree(request.root, deadline, found, (view) => askNow(request, message, deadline, view));
}

/** The same, but `busy` behind a turn with another message. Start-up does not count against the turn's time. */
export async function askNow(
  request: LaunchRequest,
  message: Message,
  deadline: Deadline,
  found: View | undefined,
): Promise<Finished> {
  const joined = found && runningWith(found, request, message);
  if (joined) {
    await confirmDelivery(found, joined);
    return finish(found, joined, deadline);
  }
  const { view, launched } = await ensure(request, new Deadline(Math.min(deadline.seconds, STARTUP_SECONDS)), found);
  requireLog(view);
  return finish(view, await send(view, message), launched ? new Deadline(deadline.seconds) : deadline);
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
