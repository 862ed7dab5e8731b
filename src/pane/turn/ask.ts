import type { Context } from "../../base/context.ts";
import { digest } from "../../base/text.ts";
import { Deadline } from "../../base/time.ts";
import { STARTUP_MS } from "../../base/timings.ts";
import type { Message } from "../../codex/input.ts";
import { type Ensured, ensure } from "../lifecycle/ensure.ts";
import { type LaunchRequest, noteDrift } from "../lifecycle/launch.ts";
import { wantsOtherSettings } from "../lifecycle/startup.ts";
import { type Observation, sentToThisProcess } from "../observe/observation.ts";
import { pinTurn } from "../observe/observe.ts";
import { noLogFailure } from "../observe/problems.ts";
import { turnState } from "../observe/turn-state.ts";
import { confirmDelivery } from "./delivery.ts";
import { whenFree } from "./queue.ts";
import { requireLog } from "./reply.ts";
import { send } from "./send.ts";
import { type FinishedTurn, waitForTurn } from "./wait.ts";

export interface Asking {
  launch: LaunchRequest;
  message: Message;
  timeoutMs: number;
  /** An earlier call with this message was cut off, so its answer is wanted even if the turn has ended. */
  isRepeat?: boolean;
}

/** Ensure, send and wait, behind any turn that is running. Start-up does not count against the turn's time. */
export function ask(context: Context, asking: Asking, found: Observation | undefined): Promise<FinishedTurn> {
  const { launch, message, timeoutMs } = asking;
  const deadline = new Deadline(context.clock, timeoutMs);
  return whenFree(context, launch.root, deadline, found, async (now) => {
    if (now && carriesMessage(now, asking))
      return finishTurn(context, await confirmDelivery(context, pinTurn(now)), deadline);
    const { observation, launched } = await ensureWithLog(context, launch, timeoutMs, now);
    const started = await send(context, observation, message);
    return finishTurn(context, started, launched ? new Deadline(context.clock, timeoutMs) : deadline);
  });
}

/** A pane whose answers can be read exactly. */
export async function ensureWithLog(
  context: Context,
  launch: LaunchRequest,
  timeoutMs: number,
  found: Observation | undefined,
): Promise<Ensured> {
  const ensured = await ensure(context, launch, new Deadline(context.clock, Math.min(timeoutMs, STARTUP_MS)), found);
  requireLog(ensured.observation);
  return ensured;
}

export async function finishTurn(context: Context, started: Observation, deadline: Deadline): Promise<FinishedTurn> {
  const finished = await waitForTurn(context, started, deadline);
  const { observation, turn } = finished;
  if (!turn && observation.sent?.kind !== "command") throw noLogFailure(observation);
  if (sentToThisProcess(observation)) await noteDrift(context, observation, turn);
  return finished;
}

/** Whether the pane's turn is for this very message, as when an `ask` was killed and is run again. */
function carriesMessage(observation: Observation, { launch, message, isRepeat }: Asking): boolean {
  const sent = sentToThisProcess(observation);
  if (sent?.hash !== digest(message.text) || !sent.thread || wantsOtherSettings(observation, launch)) return false;
  const { turn, overtaken } = observation.logged;
  if (turn) return isRepeat === true || (turn.state === "running" && turnState(observation).is !== "failed");
  return !overtaken && ["delivering", "running"].includes(turnState(observation).is);
}
