// The time between our Enter and the turn's start, in which Codex still looks idle.
import { Failure } from "../base/failure.ts";
import { advise, self } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import { Streak } from "../base/time.ts";
import { draftMatches, ENTER, ENTER_SETTING } from "../codex/input.ts";
import { guardedWrite } from "../tmux/write.ts";
import { exited, needsInput } from "./failures.ts";
import { Pacer, SOON_MS } from "./pacer.ts";
import type { Sent } from "./tags.ts";
import { appearance, baselineOf, draftOf, look, type View } from "./view.ts";
import { type Testimony, witnessFor } from "./witness.ts";

/** How long a message may take to start its turn. The longest one needs a few seconds on a loaded machine. */
export const DELIVERY_MS = 10_000;
/** With no log to vouch for the end of a turn, the screen must be still for this long. */
export const SCREEN_ONLY_MS = 2000;
/** How long a pane must be still before its stillness means anything. */
const STILL_MS = 1000;
/** A stalled TUI can lose an Enter. If it loses this many more, Enter does not submit. */
const MOST_REPEATS = 2;

/** Whether a turn is running, or a message is on its way to start one. */
export function isOccupied(view: View): boolean {
  const { activity, sent, pane } = view;
  if (activity.state === "working" || (activity.state === "needs-input" && activity.midTurn)) return true;
  if (activity.state === "exited" || sent?.pid !== pane.pid) return false;
  const age = Date.now() - sent.at;
  // The title can say Starting in the middle of a turn.
  if (age > DELIVERY_MS && activity.state !== "starting") return false;
  if (sent.kind === "command") return age < STILL_MS && activity.state !== "needs-input";
  const { turn, silent, overtaken } = witnessFor(sent)(view);
  if (turn) return turn.state === "running";
  // A first turn has no log yet, and the screen also moves as start-up draws its notices, which look like answers.
  const { kind } = view.ending;
  const looksOver = hasMoved(view, sent) && (kind === "error" || (kind === "answer" && age >= SCREEN_ONLY_MS));
  return age <= DELIVERY_MS && !overtaken && (silent || !looksOver);
}

export function hasMoved(view: View, sent: Sent): boolean {
  return baselineOf(view) !== sent.baseline;
}

/** Returns once the turn has started. It repeats a lost Enter, and never the text. */
export async function confirmDelivery(before: View, sent: Sent): Promise<void> {
  const witness = witnessFor(sent);
  const still = new Streak();
  using pacer = new Pacer(sent.pid);
  let repeats = 0;
  let testimony = witness(before);
  while (!testimony.turn) {
    await pacer.pause(testimony.file, testimony.silent ? SOON_MS : 40, () => witness(before).turn !== undefined);
    testimony = witness(before);
    if (testimony.turn) return;

    const view = await look(before.pane.id);
    testimony = witness(before);
    if (testimony.turn) return;
    if (!view || view.pane.pid !== sent.pid || view.activity.state === "exited") {
      throw exited(view ?? before, "Codex exited as the message was sent.");
    }
    const isStill = still.see(`${repeats} ${appearance(view)}`).ms >= STILL_MS;
    if (showsDelivery(view, sent, testimony, isStill)) return;
    const isLate = Date.now() - sent.at > DELIVERY_MS;
    if (view.activity.state === "needs-input" && isStill && (isLate || !view.activity.doubtful)) {
      throw needsInput(
        view,
        view.activity.dialog,
        "A dialog opened before the turn started; no further key was pressed.",
      );
    }
    const stuck = view.activity.state === "idle" && draftMatches(draftOf(view), sent.sketch);
    if (stuck && isStill && repeats < MOST_REPEATS) repeats += Number(await guardedWrite(view.pane, ENTER));
    else if (isLate && (isStill || still.length === 1)) throw notDelivered(view, sent);
  }
}

export function notDelivered(view: View, sent: Sent): Failure {
  const message = draftMatches(draftOf(view), sent.sketch)
    ? `The message is still in the composer: Enter does not submit it. Check ${ENTER_SETTING} in Codex's config.`
    : "Codex did not start a turn for the message.";
  const next = advise(self("status", view.pane.id), "if Codex is idle, repeat the call");
  return new Failure("not-delivered", message, { quote: lastLines(view.text, 8), next }).with({ pane: view.pane.id });
}

/** The screen's evidence, for when the log has none. */
function showsDelivery(view: View, sent: Sent, { silent }: Testimony, isStill: boolean): boolean {
  const { activity } = view;
  if (activity.state === "needs-input") return sent.kind === "command" || activity.midTurn;
  if (draftMatches(draftOf(view), sent.sketch)) return false;
  if (activity.state === "working") return true;
  return isStill && !silent && hasMoved(view, sent);
}
