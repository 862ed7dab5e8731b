import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { lastLines } from "../../base/text.ts";
import { Deadline } from "../../base/time.ts";
import { INTERRUPT_KEY_MS, INTERRUPT_PATIENCE_MS } from "../../base/timings.ts";
import { CONTROL_C, ESCAPE } from "../../codex/input.ts";
import { framesOf } from "../../codex/title.ts";
import { guardedWrite, type Input, retag } from "../../tmux/write.ts";
import { repeatDraft } from "../lifecycle/launch.ts";
import { hasEnded, mayYetStart, type Observation, refOf } from "../observe/observation.ts";
import { holdsTurn, occupancy } from "../observe/occupancy.ts";
import { turnState } from "../observe/turn-state.ts";
import { EXPECTANT, watch } from "../observe/watch.ts";

/** `give-up` notes that a turn which Codex no longer runs is over, whatever its log says. */
export type InterruptStep = "stopped" | "wait" | "escape" | "control-c" | "give-up";

/** The last key that was pressed. `onComposer` is false if it went to a dialog. */
export interface LastKey {
  agoMs: number;
  onComposer: boolean;
}

/** Stops the running turn. Returns whether there was one to stop. */
export async function interrupt(context: Context, first: Observation): Promise<boolean> {
  const { clock } = context;
  const deadline = new Deadline(clock, INTERRUPT_PATIENCE_MS);
  let pressed: { at: number; onComposer: boolean } | undefined;
  let hasGivenUp = false;
  let last = first;
  for await (last of watch(context, first, EXPECTANT)) {
    const lastKey = pressed && { agoMs: clock.now() - pressed.at, onComposer: pressed.onComposer };
    const step = last.pane.pid === first.pane.pid ? interruptStep(last, lastKey) : "stopped";
    if (step === "stopped") {
      const endedByItself = last.logged.turn?.state === "completed" && !last.logged.overtaken;
      return hasGivenUp || (pressed !== undefined && !endedByItself);
    }
    if (step === "give-up") hasGivenUp = await retag(context, last.pane, { given_up: last.pane.tags.baseline });
    else if (step !== "wait" && (await press(context, last, step === "escape" ? ESCAPE : CONTROL_C))) {
      if (step === "control-c") repeatDraft(context, last);
      pressed = { at: clock.now(), onComposer: last.pane.cursor.shown };
    }
    if (deadline.passed && !mayYetStart(last)) break;
  }
  throw new Failure({ cause: "not-stopped", pane: refOf(last), quote: lastLines(last.text, 8) });
}

function press(context: Context, { pane }: Observation, key: Input): Promise<boolean> {
  return guardedWrite(context, pane, { ...key, titles: framesOf(pane.title) });
}

export function interruptStep(observation: Observation, lastKey: LastKey | undefined): InterruptStep {
  const { activity, logged, pane } = observation;
  const state = occupancy(observation);
  if (state.is === "unsure") return "wait";
  if (!holdsTurn(state)) return "stopped";
  // Until the screen shows the turn, which can be seconds after the log does, any key would do something else.
  if (activity.state === "idle") return turnState(observation).is === "unended" ? "give-up" : "wait";
  // A turn that has ended needs no key, though the screen may not show that yet.
  const isOver = hasEnded(logged) && !logged.overtaken && observation.sent?.pid === pane.pid;
  if (isOver || (lastKey && lastKey.agoMs < INTERRUPT_KEY_MS)) return "wait";
  return lastKey?.onComposer === pane.cursor.shown ? "control-c" : "escape";
}
