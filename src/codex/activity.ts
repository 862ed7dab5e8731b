import type { Dialog } from "../base/problems.ts";
import type { PaneCapture } from "../tmux/panes.ts";
import { type Composer, endsInComposer, findComposer } from "./composer.ts";
import { holdsUpTurn, readDialog } from "./dialog.ts";
import { type Row, readRows, textOf } from "./rows.ts";
import { readTitle } from "./title.ts";

export type Activity =
  | { state: "starting" }
  | { state: "working"; status: string; draft: string }
  | { state: "idle"; draft: string }
  /** `doubtful` if it could be a redraw, which hides the cursor too, and can take seconds under load. */
  | { state: "needs-input"; dialog: Dialog; midTurn: boolean; doubtful: boolean };

export interface Reading {
  activity: Activity;
  /** The rows above the composer; all of them if there is none. */
  transcript: Row[];
  /** The screen as plain text. */
  text: string;
}

/** What a live Codex is doing. Title, cursor and styles decide; no words that a reply could hold do. */
export function readScreen(snapshot: Pick<PaneCapture, "title" | "cursor" | "screen">): Reading {
  const rows = readRows(snapshot.screen);
  const composer = findComposer(rows, snapshot.cursor);
  const transcript = rows.slice(0, composer?.top);
  const text = textOf(rows).trimEnd();
  const { state, thread } = readTitle(snapshot.title);
  const reading = (activity: Activity): Reading => ({ activity, transcript, text });

  const status = state === "ready" ? undefined : statusLine(transcript);
  const working = { state: "working", status: status ?? "Working", draft: composer?.draft ?? "" } as const;
  // This covers the menu that Codex opens mid-turn and closes by itself.
  if (state === "working" && !(composer && !status && endsInFailedReview(transcript))) return reading(working);
  if (!composer) {
    const dialog = readDialog(rows);
    // A cursor outside any composer is a free-text question, if Codex is known to be up; else it is the shell's.
    const isView = dialog.text !== "" && (!snapshot.cursor.shown || state !== undefined || holdsUpTurn(dialog));
    const midTurn = state === "asking" || (state === undefined && holdsUpTurn(dialog));
    const doubtful = state !== "asking" && (dialog.options.length === 0 || endsInComposer(rows));
    return reading(isView ? { state: "needs-input", dialog, midTurn, doubtful } : { state: "starting" });
  }
  if (state === "asking") {
    const dialog = readDialog(rows);
    // An asynchronous question sets the same title while the turn and the composer go on.
    return reading(
      holdsUpTurn(dialog) && /submit/.test(textOf(composer.footer))
        ? { state: "needs-input", dialog, midTurn: true, doubtful: false }
        : working,
    );
  }
  if (state === undefined && (status || /esc to interrupt|tab to queue/.test(textOf(composer.footer)))) {
    return reading(working);
  }
  if (state === "starting" || (!thread && isLoading(composer, transcript))) return reading({ state: "starting" });
  return reading({ state: "idle", draft: composer.draft });
}

/** After its built-in reviewer has failed, Codex 0.154 leaves "Working" in the title for good. */
function endsInFailedReview(transcript: Row[]): boolean {
  return transcript.findLast((row) => /^[›•■]/.test(row.text))?.text.startsWith("• Review was interrupted") === true;
}

function statusLine(transcript: Row[]): string | undefined {
  const hint = /to interrupt\)/;
  return transcript.findLast((row) => hint.test(row.text) && !hint.test(row.bright))?.text.trim();
}

/** Codex draws a composer before it is ready, and even before the trust dialog. */
function isLoading({ draft, footer }: Composer, transcript: Row[]): boolean {
  const bareFooter = draft === "" && textOf(footer).replaceAll("─", "").trim() === "? for shortcuts";
  const model = transcript.findLast((row) => row.text.startsWith("│ model:"))?.text ?? "";
  const lastRow = transcript.findLast((row) => row.text.trim() !== "")?.text.trim();
  return bareFooter || /^│ model: +loading/.test(model) || lastRow === "Resuming session…";
}
