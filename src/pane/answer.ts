import { Failure } from "../base/failure.ts";
import { self } from "../base/shell.ts";
import { Deadline, until } from "../base/time.ts";
import { type Dialog, isSameQuestion } from "../codex/dialog.ts";
import { close, ENTER, moveTowards } from "../codex/input.ts";
import { attachCommand } from "../tmux/panes.ts";
import { guardedWrite, type Input } from "../tmux/write.ts";
import { exited } from "./failures.ts";
import { appearance, confirmed, look, type View } from "./view.ts";

const PATIENCE_SECONDS = 10;

/** Picks an option of the dialog that is showing or, with none given, closes it. */
export async function answer(first: View, option: number | undefined): Promise<void> {
  let view = (await confirmed(first)) ?? first;
  if (view.activity.state === "exited") throw exited(view, "Codex has exited, so there is nothing to answer.");
  const asked = dialogOf(view);
  if (!asked) throw new Failure("usage", `no dialog is showing in ${view.pane.id}, so no key was pressed`);
  refuseUnsafe(view, asked, option);

  const deadline = new Deadline(PATIENCE_SECONDS);
  for (let dialog = asked; ; ) {
    const input = nextKey(dialog, option);
    const pressed = await guardedWrite(view.pane, input);
    // Each key is seen to take effect before the next, so Enter falls only on the row that was asked for.
    const after = pressed ? await changeFrom(view, deadline) : await look(view.pane.id);
    if (pressed && (option === undefined || input === ENTER)) return;

    const now = after && (await confirmed(after));
    const showing = now && dialogOf(now);
    const answeredByOther = !pressed && now?.pane.tags.write !== view.pane.tags.write;
    if (!now || !showing || !isSameQuestion(showing, asked) || answeredByOther || deadline.passed) {
      throw new Failure("not-delivered", "The dialog changed before it was answered.", {
        next: self("status", view.pane.id),
      });
    }
    [view, dialog] = [now, showing];
  }
}

function refuseUnsafe(view: View, { options, text }: Dialog, option: number | undefined): void {
  if (option !== undefined && !options.some(({ number }) => number === option)) {
    throw new Failure("usage", `the dialog shows no option ${option}, so no key was pressed`, { quote: text });
  }
  // The notice that a model is retired is of this kind, and takes even Escape for a yes.
  if (options.length === 0 && view.launch && !view.thread && view.stage !== "ready") {
    throw new Failure("needs-input", "Any key may accept this start-up notice, so none was pressed.", {
      quote: text,
      next: `have the user decide: ${attachCommand(view.pane)}`,
    });
  }
}

function nextKey(dialog: Dialog, option: number | undefined): Input {
  if (option === undefined) return close(dialog);
  const highlighted = dialog.options.find(({ selected }) => selected)?.number ?? 0;
  return highlighted === option ? ENTER : moveTowards(highlighted, option);
}

async function changeFrom(before: View, deadline: Deadline): Promise<View | undefined> {
  const changed = await until(deadline, async () => {
    const view = await look(before.pane.id);
    return view && appearance(view) === appearance(before) && view.text === before.text ? undefined : { view };
  });
  if (changed) return changed.view;
  throw new Failure("not-delivered", "The dialog did not react to the key.", { next: self("status", before.pane.id) });
}

function dialogOf({ activity }: View): Dialog | undefined {
  return activity.state === "needs-input" ? activity.dialog : undefined;
}
