import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { sizeOf } from "../../base/files.ts";
import { digest, lastLines } from "../../base/text.ts";
import { Deadline } from "../../base/time.ts";
import { COMPOSER_PATIENCE_MS, REDRAW_MS } from "../../base/timings.ts";
import {
  CLEAR_DRAFT,
  composerPrefix,
  firstLettersOf,
  lettersHashOf,
  type Message,
  type PrefixStep,
  submit,
} from "../../codex/input.ts";
import { countProjectSkills } from "../../codex/skills.ts";
import { guardedWrite } from "../../tmux/write.ts";
import { repeatDraft } from "../lifecycle/launch.ts";
import { currentLog } from "../observe/conversation.ts";
import { baselineOf, draftOf, type Observation, refOf } from "../observe/observation.ts";
import { afterSending } from "../observe/observe.ts";
import { occupancy } from "../observe/occupancy.ts";
import { busyFailure, dialogFailure, exitFailure } from "../observe/problems.ts";
import { encodeTag, launchOf, type SentMessage } from "../observe/tags.ts";
import { turnState } from "../observe/turn-state.ts";
import { EXPECTANT, watch, watchUntil } from "../observe/watch.ts";
import { confirmDelivery, refuseIfStopped } from "./delivery.ts";

/** Submits the message, and returns an observation about its turn once that has started. */
export async function send(context: Context, first: Observation, message: Message): Promise<Observation> {
  const deadline = new Deadline(context.clock, COMPOSER_PATIENCE_MS);
  const prefix = composerPrefix(message);
  /** How many steps of the prefix this call has pasted. An image in a draft that it found may be any image. */
  let pasted = 0;
  let last = first;

  for await (last of watch(context, first, EXPECTANT)) {
    if (await isFree(last, first)) {
      const draft = draftOf(last);
      const isOurs = draft === (prefix[pasted - 1]?.shows ?? "");
      const step = isOurs ? prefix[pasted] : undefined;
      if (isOurs && !step) {
        const sent = await pasteMessage(context, last, message);
        if (sent) return confirmDelivery(context, afterSending(context, last, sent));
      } else if (await editComposer(context, last, step, draft === "")) pasted = step ? pasted + 1 : 0;
    }
    if (deadline.passed) break;
  }
  const [pane, quote] = [refOf(last), lastLines(last.text)];
  throw new Failure(
    last.activity.state === "starting"
      ? { cause: "not-ready", pane, quote }
      : { cause: "not-delivered", pane, why: "typing", quote },
  );
}

/** False while it is too early to say. It throws where waiting would not help. */
async function isFree(observation: Observation, first: Observation): Promise<boolean> {
  const state = occupancy(observation);
  if (state.is === "exited") throw exitFailure(observation, "send");
  // Whoever relaunched it may have changed the sandbox or the conversation.
  if (state.is === "busy" || observation.pane.pid !== first.pane.pid) throw busyFailure(observation);
  if (state.is === "blocked") throw dialogFailure(observation, state.dialog, "send");
  // A stopped Codex still has our last message to read, and would take this one for the rest of it.
  const mayHaveUnreadInput = observation.sent && !observation.logged.turn && turnState(observation).is !== "answered";
  if (state.is === "free" && mayHaveUnreadInput) await refuseIfStopped(observation);
  return state.is === "free";
}

/** Undefined if the pane has changed since the look. */
async function pasteMessage(
  context: Context,
  observation: Observation,
  message: Message,
): Promise<SentMessage | undefined> {
  const { pane, origin, thread } = observation;
  const file = currentLog(observation);
  const sent: SentMessage = {
    ...context.clock.moment(),
    pid: pane.pid ?? 0,
    launchedAt: launchOf(origin)?.at,
    kind: message.kind,
    hash: digest(message.text),
    bytes: Buffer.byteLength(message.text),
    skills: countProjectSkills(observation.repo),
    sketch: lettersHashOf(message.text),
    opening: message.kind === "text" ? firstLettersOf(message.text) : undefined,
    baseline: baselineOf(observation),
    thread,
    file,
    offset: (file && sizeOf(file)) || 0,
  };
  const tags = { turn: encodeTag(sent), baseline: sent.baseline, given_up: "" };
  return (await guardedWrite(context, pane, { ...submit(message), tags })) ? sent : undefined;
}

/** Pastes a step of the prefix or, with none, clears the draft. Returns whether it did, once that shows. */
async function editComposer(
  context: Context,
  observation: Observation,
  step: PrefixStep | undefined,
  isEmpty: boolean,
): Promise<boolean> {
  if (!step && isEmpty) return true;
  if (!(await guardedWrite(context, observation.pane, step ? { text: step.paste, keys: [] } : CLEAR_DRAFT)))
    return false;
  if (!step) repeatDraft(context, observation, "; Up in the pane brings it back");
  const deadline = new Deadline(context.clock, REDRAW_MS);
  await watchUntil(
    context,
    observation,
    (now) => now.isClosed || draftOf(now) === (step?.shows ?? "") || deadline.passed,
  );
  return true;
}
