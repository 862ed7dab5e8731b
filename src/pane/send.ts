import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { self } from "../base/shell.ts";
import { digest, indent } from "../base/text.ts";
import { Deadline, until } from "../base/time.ts";
import { CLEAR_DRAFT, type Message, sketchOf, submit } from "../codex/input.ts";
import { sizeOf } from "../codex/log/files.ts";
import { guardedWrite } from "../tmux/write.ts";
import { currentLog } from "./conversation.ts";
import { confirmDelivery, isOccupied } from "./delivery.ts";
import { busy, ensureCommand, exited, lastLines, needsInput } from "./failures.ts";
import { encodeTag, type Sent } from "./tags.ts";
import { baselineOf, confirmed, draftOf, look, type View } from "./view.ts";

/** How long we try for an empty composer that holds still, while Codex starts or a person types. */
const PATIENCE_SECONDS = 15;

/** Submits the message, and returns once its turn has started. */
export async function send(first: View, message: Message): Promise<Sent> {
  let view = first;
  let isStale = false;
  const sent = await until(new Deadline(PATIENCE_SECONDS), async () => {
    const latest = isStale ? await look(first.pane.id) : first;
    const now = latest && (await confirmed(latest));
    if (!now) throw exited(view, "The pane has closed, so nothing was sent.");
    // Whoever relaunched it may have changed the sandbox or the conversation.
    if (now.pane.pid !== first.pane.pid) throw busy(now);
    view = now;
    isStale = true;
    return tryToSubmit(view, message);
  });
  if (!sent) throw neverReady(view);
  await confirmDelivery(view, sent);
  return sent;
}

/** Says what was in the composer, before something takes it away. */
export function repeatDraft(view: View): void {
  const draft = draftOf(view);
  if (draft.trim()) log.warn(`This draft was cleared from the composer:\n${indent(draft)}`);
}

async function tryToSubmit(view: View, message: Message): Promise<Sent | undefined> {
  const { activity, pane } = view;
  if (activity.state === "exited") throw exited(view, "Codex has exited, so nothing was sent.");
  if (activity.state === "needs-input") {
    throw needsInput(view, activity.dialog, "Codex is asking for a decision, so nothing was sent.");
  }
  if (isOccupied(view)) throw busy(view);
  if (activity.state !== "idle") return undefined;
  if (activity.draft !== "") return clearDraft(view);

  const file = currentLog(view);
  const sent: Sent = {
    at: Date.now(),
    pid: pane.pid,
    kind: message.kind,
    hash: digest(message.text),
    sketch: sketchOf(message.text),
    baseline: baselineOf(view),
    thread: view.thread,
    file,
    offset: (file && sizeOf(file)) || 0,
  };
  const tags = { turn: encodeTag(sent), baseline: sent.baseline };
  return (await guardedWrite(pane, { ...submit(message), tags })) ? sent : undefined;
}

async function clearDraft(view: View): Promise<undefined> {
  if (!(await guardedWrite(view.pane, CLEAR_DRAFT))) return;
  repeatDraft(view);
  await until(new Deadline(1), async () => {
    const now = await look(view.pane.id);
    return !now || draftOf(now) === "" ? true : undefined;
  });
}

function neverReady(view: View): Failure {
  const quote = lastLines(view.text);
  if (view.activity.state === "starting") {
    return new Failure("timeout", "Codex is not taking input yet, so nothing was sent.", {
      quote,
      next: ensureCommand(view),
    });
  }
  return new Failure("not-delivered", "The composer kept changing, so nothing was sent. Is somebody typing there?", {
    quote,
    next: self("status", view.pane.id),
  });
}
