import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { lastLines } from "../../base/text.ts";
import { Deadline } from "../../base/time.ts";
import { GRACE_MS, INTERRUPT_KEY_MS, INTERRUPT_PATIENCE_MS } from "../../base/timings.ts";
import { CONTROL_C, ESCAPE } from "../../codex/input.ts";
import { guardedWrite } from "../../tmux/write.ts";
import { repeatDraft } from "../lifecycle/launch.ts";
import { restart } from "../lifecycle/restart.ts";
import { isLatestTurn, mayYetStart, type Observation, refOf } from "../observe/observation.ts";
import { hasOwnTurnEnded, holdsTurn, occupancy } from "../observe/occupancy.ts";
import { refuseScriptPane } from "../observe/problems.ts";
import { turnState } from "../observe/turn-state.ts";
import { EXPECTANT, watch } from "../observe/watch.ts";

export type InterruptStep = "stopped" | "wait" | "escape" | "control-c" | "restart";

/** The last key that was pressed. `onComposer` is false if it went to a dialog. */
export interface LastKey {
  agoMs: number;
  onComposer: boolean;
}

/** Stops the running turn, by a key or else by ending its process. Returns whether there was one to stop. */
export async function interrupt(context: Context, first: Observation): Promise<boolean> {
  refuseScriptPane(first);
  const { clock } = context;
  const deadline = new Deadline(clock, INTERRUPT_PATIENCE_MS);
  let pressed: { at: number; onComposer: boolean } | undefined;
  let last = first;
  for await (last of watch(context, first, EXPECTANT)) {
    const lastKey = pressed && { agoMs: clock.now() - pressed.at, onComposer: pressed.onComposer };
    const isOverdue = deadline.passed && !mayYetStart(last);
    const step = isSameTurn(last, first) ? interruptStep(last, lastKey, isOverdue) : "stopped";
    if (step === "stopped") {
      const endedByItself = isSameTurn(last, first) && isLatestTurn(last) && last.logged.turn?.state === "completed";
      return pressed !== undefined && !endedByItself;
    }
    if (step === "restart") {
      if (await restart(context, last)) return true;
    } else if (step !== "wait" && (await guardedWrite(context, last.pane, step === "escape" ? ESCAPE : CONTROL_C))) {
      if (step === "control-c") repeatDraft(context, last);
      pressed = { at: clock.now(), onComposer: last.pane.cursor.shown };
    }
    if (isOverdue && deadline.passedBy(GRACE_MS)) break;
  }
  throw new Failure({ cause: "not-stopped", pane: refOf(last), quote: lastLines(last.text, 8) });
}

/** A caller who was next in line may send between two of our looks. The script sets only the baseline. */
function isSameTurn({ pane }: Observation, first: Observation): boolean {
  const { pid, tags } = first.pane;
  return pane.pid === pid && pane.tags.turn === tags.turn && pane.tags.baseline === tags.baseline;
}

export function interruptStep(
  observation: Observation,
  lastKey: LastKey | undefined,
  isOverdue: boolean,
): InterruptStep {
  const { activity, pane } = observation;
  const state = occupancy(observation);
  if (state.is === "unsure") return "wait";
  if (!holdsTurn(state)) return "stopped";
  // An unended turn may only be held up, as by a slow disk, and no key reaches one that the screen does not show.
  if (isOverdue || turnState(observation).is === "unended") return "restart";
  // Until the screen shows the turn, which can be seconds after the log does, any key would do something else.
  const mayBeRedraw = activity.state === "needs-input" && state.is === "busy";
  if (activity.state === "idle" || mayBeRedraw) return "wait";
  // A turn that has ended needs no key, though the screen may not show that yet.
  if (hasOwnTurnEnded(observation)) return "wait";
  if (lastKey && lastKey.agoMs < INTERRUPT_KEY_MS) return "wait";
  return lastKey?.onComposer === pane.cursor.shown ? "control-c" : "escape";
}
