import { Failure } from "../base/failure.ts";
import { advise, self } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import { Deadline, until } from "../base/time.ts";
import { CONTROL_C, ESCAPE } from "../codex/input.ts";
import { guardedWrite } from "../tmux/write.ts";
import { isOccupied } from "./delivery.ts";
import { repeatDraft } from "./send.ts";
import { look, type View } from "./view.ts";
import { hasEnded, witnessFor } from "./witness.ts";

const PATIENCE_SECONDS = 20;
/** How long a key gets to take effect. A second Escape or C-c on a Codex that has stopped would do harm. */
const KEY_MS = 2000;

/** Stops the running turn. Returns whether there was one to stop. */
export async function interrupt(first: View): Promise<boolean> {
  if (!isOccupied(first)) return false;
  const witness = witnessFor(undefined);
  let last: { at: number; under: boolean } | undefined;
  let view = first;

  const stopped = await until(new Deadline(PATIENCE_SECONDS), async () => {
    const now = await look(first.pane.id);
    if (!now || now.pane.pid !== first.pane.pid) return last !== undefined;
    view = now;
    const testimony = witness(view);
    if (!isOccupied(view)) return last !== undefined && testimony.turn?.state !== "completed";

    // A message that is on its way has no turn yet, and a turn that has ended needs no key.
    if (view.activity.state === "idle" || hasEnded(testimony) || (last && performance.now() - last.at < KEY_MS))
      return undefined;
    const under = view.pane.cursor.shown;
    const input = last?.under === under ? CONTROL_C : ESCAPE;
    if (!(await guardedWrite(view.pane, input))) return undefined;
    if (input === CONTROL_C) repeatDraft(view);
    last = { at: performance.now(), under };
    return undefined;
  });
  if (stopped !== undefined) return stopped;
  throw new Failure("timeout", "Codex has not stopped the turn.", {
    quote: lastLines(view.text, 8),
    next: advise(self("interrupt", view.pane.id), "or cleanup, to end Codex"),
  });
}
