import type { Pane } from "../tmux/panes.ts";
import type { Row } from "./rows.ts";

export interface Composer {
  /** The index of its first row. */
  top: number;
  /** Empty if nothing has been typed. */
  draft: string;
  /** The hints beneath it. */
  footer: Row[];
}

/** `»` is the prompt at effort `ultra`, and `!` in shell mode. Earlier messages have the same mark, but dim. */
const PROMPT = /^[›»!](?: |$)/;
const TEXT_COLUMN = 2;
/** A draft that fills the screen begins and ends within this many rows of its edges. */
const MARGIN_ROWS = 4;

/** The composer, if the cursor is in it. */
export function findComposer(rows: Row[], cursor: Pane["cursor"]): Composer | undefined {
  if (!cursor.shown || cursor.x < TEXT_COLUMN) return undefined;
  const nearest = rows.findLastIndex((row, index) => index <= cursor.y && /^\S/.test(row.text));
  const top = PROMPT.test(rows[nearest]?.bright ?? "") ? nearest : topOfFullScreenDraft(rows, cursor.y);
  const first = rows[top];
  if (!first) return undefined;

  const end = findEnd(rows, cursor.y);
  const typed = rows.slice(top, end).map((row) => row.bright.slice(TEXT_COLUMN));
  const draft = (first.text.startsWith("!") ? "!" : "") + typed.join("\n").trimEnd();
  const onlyWhiteSpace = draft === "" && (cursor.y > top || cursor.x > TEXT_COLUMN);
  return { top, draft: onlyWhiteSpace ? " " : draft, footer: rows.slice(end) };
}

/** Whether a composer is drawn, wherever the cursor is. A dialog's chosen row has the same mark, and a number. */
export function endsInComposer(rows: Row[]): boolean {
  const last = rows.findLast((row) => /^[^\s─]/.test(row.text))?.bright ?? "";
  return isPromptRow(last);
}

function isPromptRow(bright: string): boolean {
  return PROMPT.test(bright) && !/^. \d+\. /.test(bright);
}

/** Codex 0.144 draws a draft that fills the screen over what was there, so old marks stay in the first column. */
function topOfFullScreenDraft(rows: Row[], cursorRow: number): number {
  if (cursorRow < rows.length - MARGIN_ROWS) return -1;
  return rows.slice(0, MARGIN_ROWS).findIndex((row) => isPromptRow(row.bright));
}

/** The row after the draft: a rule where Codex draws one, else the blank row above the hints. */
function findEnd(rows: Row[], cursorRow: number): number {
  const rule = rows.findIndex((row, index) => index > cursorRow && row.text.startsWith("─"));
  const lastHint = rows.findLastIndex((row) => row.text !== "");
  const gap = rows.findLastIndex((row, index) => index < lastHint && row.text === "");
  return rule >= 0 ? rule : Math.max(gap, cursorRow + 1);
}
