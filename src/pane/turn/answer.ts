import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import type { Dialog } from "../../base/problems.ts";
import { Deadline } from "../../base/time.ts";
import { DIALOG_PATIENCE_MS } from "../../base/timings.ts";
import { isSameQuestion } from "../../codex/dialog.ts";
import { close, ENTER, moveTowards } from "../../codex/input.ts";
import { guardedWrite, type Input } from "../../tmux/write.ts";
import { appearanceOf, type Observation, refOf } from "../observe/observation.ts";
import { observeAgain } from "../observe/observe.ts";
import { asksForSignIn, dialogFailure, exitFailure, mayCancel, refuseScriptPane } from "../observe/problems.ts";
import { certainDialog } from "../observe/turn-state.ts";
import { watchUntil } from "../observe/watch.ts";

/** Picks an option of the dialog that is showing or, with none given, closes it. */
export async function answer(context: Context, first: Observation, option: number | undefined): Promise<void> {
  refuseScriptPane(first);
  let observation = await untilDialogIsCertain(context, first);
  const pane = refOf(observation);
  if (observation.activity.state === "exited") throw exitFailure(observation, "answer");
  const asked = certainDialog(observation);
  if (!asked) throw new Failure({ cause: "no-dialog", pane });
  if (option !== undefined && !asked.options.some(({ number }) => number === option)) {
    throw new Failure({ cause: "no-dialog", pane, option, quote: asked.text });
  }
  if (asksForSignIn(observation, asked) || (option === undefined && !mayCancel(observation, asked)))
    throw dialogFailure(observation, asked, "answer");

  const deadline = new Deadline(context.clock, DIALOG_PATIENCE_MS);
  for (let dialog = asked; ; ) {
    const input = nextKey(dialog, option);
    const isPressed = await guardedWrite(context, observation.pane, input);
    // Each key is seen to take effect before the next, so Enter falls only on the row that was asked for.
    const after = isPressed
      ? await untilChanged(context, observation, deadline)
      : await observeAgain(context, observation);
    if (isPressed && (option === undefined || input === ENTER)) return;

    const now = await untilDialogIsCertain(context, after);
    const showing = certainDialog(now);
    const isAnsweredByOther = !isPressed && now.pane.tags.write !== observation.pane.tags.write;
    if (now.isClosed || !showing || !isSameQuestion(showing, asked) || isAnsweredByOther || deadline.passed) {
      throw new Failure({ cause: "dialog-not-answered", pane, why: "changed" });
    }
    observation = now;
    dialog = showing;
  }
}

function nextKey(dialog: Dialog, option: number | undefined): Input {
  if (option === undefined) return close(dialog);
  const highlighted = dialog.options.find(({ selected }) => selected)?.number ?? 0;
  return highlighted === option ? ENTER : moveTowards(highlighted, option);
}

function untilDialogIsCertain(context: Context, first: Observation): Promise<Observation> {
  const deadline = new Deadline(context.clock, 2 * DIALOG_PATIENCE_MS);
  const isSettled = (now: Observation): boolean =>
    now.isClosed || now.activity.state !== "needs-input" || certainDialog(now) !== undefined;
  return watchUntil(context, first, (now) => isSettled(now) || deadline.passed);
}

async function untilChanged(context: Context, before: Observation, deadline: Deadline): Promise<Observation> {
  const hasChanged = (now: Observation): boolean =>
    now.isClosed || appearanceOf(now) !== appearanceOf(before) || now.text !== before.text;
  const after = await watchUntil(context, before, (now) => hasChanged(now) || deadline.passed);
  if (hasChanged(after)) return after;
  throw new Failure({ cause: "dialog-not-answered", pane: refOf(before), why: "no-reaction" });
}
