import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { self } from "../base/shell.ts";
import { digest, indent, lastLines } from "../base/text.ts";
import { Deadline, until } from "../base/time.ts";
import {
  CLEAR_DRAFT,
  ENTER,
  leadOf,
  type Message,
  openingOf,
  paste,
  SIGN_OF_LIFE,
  sketchOf,
  submit,
} from "../codex/input.ts";
import { sizeOf } from "../codex/log/files.ts";
import { guardedWrite } from "../tmux/write.ts";
import { currentLog } from "./conversation.ts";
import { confirmDelivery, isOccupied } from "./delivery.ts";
import { busy, ensureCommand, exited, needsInput } from "./failures.ts";
import { encodeTag, type Sent } from "./tags.ts";
import { baselineOf, confirmed, draftOf, look, type View } from "./view.ts";

/** How long we try for an empty composer that holds still, while Codex starts or a person types. */
const PATIENCE_SECONDS = 15;
/** How long our own edit gets to show. Were it repeated too early, a second C-c could quit Codex. */
const REDRAW_SECONDS = 3;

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
export function repeatDraft(view: View, remark = ""): void {
  const draft = draftOf(view);
  if (draft.trim()) log.warn(`This draft was cleared from the composer${remark}:\n${indent(draft)}`);
}

async function tryToSubmit(view: View, message: Message): Promise<Sent | undefined> {
  const { activity, pane } = view;
  if (activity.state === "exited") throw exited(view, "Codex has exited, so nothing was sent.");
  if (activity.state === "needs-input") {
    throw needsInput(view, activity.dialog, "Codex is asking for a decision, so nothing was sent.");
  }
  if (isOccupied(view)) throw busy(view);
  if (activity.state !== "idle") return undefined;
  // In the script's panes a shell waits behind Codex, and would run whatever Codex died without reading.
  const shellBehind = view.launch === undefined;
  const lead = shellBehind && message.kind === "text" ? SIGN_OF_LIFE : leadOf(message);
  if (activity.draft !== lead) return prepareComposer(view, lead);

  const file = currentLog(view);
  const sent: Sent = {
    at: Date.now(),
    pid: pane.pid,
    kind: message.kind,
    hash: digest(message.text),
    sketch: sketchOf(message.text),
    opening: message.kind === "text" ? openingOf(message.text) : undefined,
    baseline: baselineOf(view),
    thread: view.thread,
    file,
    offset: (file && sizeOf(file)) || 0,
  };
  const tags = { turn: encodeTag(sent), baseline: sent.baseline };
  if (!(await guardedWrite(pane, { ...(shellBehind ? paste(message.text) : submit(message)), tags }))) return undefined;
  if (shellBehind) await enterOnceShown(view);
  return sent;
}

/** Presses Enter when the paste stands in the composer. If it never does, the check of the delivery says why. */
async function enterOnceShown({ pane }: View): Promise<void> {
  await until(new Deadline(REDRAW_SECONDS), async () => {
    const now = await look(pane.id);
    if (now?.pane.pid !== pane.pid || now.activity.state === "exited") return true;
    return (
      (now.activity.state === "idle" && draftOf(now).trim() !== "" && (await guardedWrite(now.pane, ENTER))) ||
      undefined
    );
  });
}

/** One step towards a composer that holds just the lead: a draft is cleared, and an empty one gets the lead. */
async function prepareComposer(view: View, lead: string): Promise<undefined> {
  const goal = draftOf(view) === "" ? lead : "";
  if (!(await guardedWrite(view.pane, goal === "" ? CLEAR_DRAFT : paste(goal)))) return;
  repeatDraft(view, "; Up in the pane brings it back");
  await until(new Deadline(REDRAW_SECONDS), async () => {
    const now = await look(view.pane.id);
    return !now || draftOf(now) === goal || undefined;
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
