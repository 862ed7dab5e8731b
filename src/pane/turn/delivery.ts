// The time between our Enter and the turn's start, in which Codex still looks idle.
import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import type { Dialog, Source } from "../../base/problems.ts";
import { lastLines } from "../../base/text.ts";
import { EXPECTANT_PAUSE_MS, REACTION_MS } from "../../base/timings.ts";
import { ENTER } from "../../codex/input.ts";
import { isCodexProcess } from "../../codex/launch.ts";
import { foregroundProcesses } from "../../tmux/panes.ts";
import { guardedWrite } from "../../tmux/write.ts";
import { baselineOf, hasBeenStill, mayYetStart, type Observation, refOf } from "../observe/observation.ts";
import { withLog } from "../observe/observe.ts";
import { dialogFailure, exitFailure } from "../observe/problems.ts";
import { isInComposer, turnState } from "../observe/turn-state.ts";
import { type Pace, watch } from "../observe/watch.ts";

export type DeliveryStep =
  { is: "arrived" | "wait" | "press-enter" | "lost" | "exited" } | { is: "blocked"; dialog: Dialog };

/** A stalled TUI can lose an Enter. If it loses this many more, Enter does not submit. */
const MOST_REPEATS = 2;

const DELIVERY_PACE: Pace = {
  pauseMs: ({ logged }) => (logged.silent ? EXPECTANT_PAUSE_MS : EXPECTANT_PAUSE_MS / 3),
  isEnough: ({ turn }) => turn !== undefined,
};

/** Returns once the turn has started. It repeats a lost Enter, and never the text. */
export async function confirmDelivery(context: Context, first: Observation): Promise<Observation> {
  let last = first;
  let repeats = 0;
  let pressedAt = Number.NEGATIVE_INFINITY;
  let hasAskedIfStopped = false;
  for await (last of watch(context, first, DELIVERY_PACE)) {
    const mayRepeat = repeats < MOST_REPEATS && context.clock.now() - pressedAt >= REACTION_MS;
    const step = deliveryStep(last, mayRepeat);
    if (step.is === "arrived") return last;
    if (step.is === "exited") throw exitFailure(last, "delivery");
    if (step.is === "blocked") throw dialogFailure(last, step.dialog, "delivery");
    if (step.is === "lost") throw await lostFailure(last);
    if (!hasAskedIfStopped && hasBeenStill(last, REACTION_MS)) {
      hasAskedIfStopped = true;
      await refuseIfStopped(last);
    }
    if (step.is === "press-enter" && (await guardedWrite(context, last.pane, ENTER))) {
      repeats++;
      pressedAt = context.clock.now();
    }
  }
  return withLog(context, last);
}

export function deliveryStep(observation: Observation, mayRepeatEnter: boolean): DeliveryStep {
  const { activity, logged, sent, still } = observation;
  if (logged.turn) return { is: "arrived" };
  const state = turnState(observation);
  if (state.is === "failed" && state.failure.code === "exited") return { is: "exited" };
  if (activity.state === "needs-input" && (sent?.kind === "command" || activity.midTurn)) return { is: "arrived" };
  if (state.is === "blocked") return state;

  const isStill = hasBeenStill(observation, REACTION_MS);
  if (isInComposer(observation)) {
    if (activity.state === "idle" && isStill && mayRepeatEnter) return { is: "press-enter" };
  } else {
    // With no log, a screen that has moved and come to rest is all the evidence that there will be.
    const hasMoved = activity.state === "idle" && baselineOf(observation) !== sent?.baseline;
    if (state.is === "running" || (hasMoved && isStill && !logged.silent)) return { is: "arrived" };
  }
  return { is: !mayYetStart(observation) && (isStill || still.captures === 1) ? "lost" : "wait" };
}

export async function lostFailure(observation: Observation, source?: Source): Promise<Failure> {
  const why = (await isStopped(observation)) ? "stopped" : isInComposer(observation) ? "enter" : "no-turn";
  return new Failure({
    cause: "not-delivered",
    pane: refOf(observation),
    why,
    quote: lastLines(observation.text, 8),
    source,
  });
}

export async function refuseIfStopped(observation: Observation): Promise<void> {
  if (observation.origin.by === "us" && (await isStopped(observation))) throw await lostFailure(observation);
}

async function isStopped({ pane }: Observation): Promise<boolean> {
  return (await foregroundProcesses(pane)).some((process) => process.isStopped && isCodexProcess(process.name));
}
