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

/** The composer, if the cursor is in it. */
export function findComposer(rows: Row[], cursor: Pane["cursor"]): Composer | undefined {
  if (!cursor.shown || cursor.x < TEXT_COLUMN) return undefined;
  const top = rows.findLastIndex((row, index) => index <= cursor.y && /^\S/.test(row.text));
  const first = rows[top];
  if (!first || !PROMPT.test(first.bright)) return undefined;

  const end = findEnd(rows, cursor.y);
  const typed = rows.slice(top, end).map((row) => row.bright.slice(TEXT_COLUMN));
  const draft = (first.text.startsWith("!") ? "!" : "") + typed.join("\n").trimEnd();
  const onlyWhiteSpace = draft === "" && (cursor.y > top || cursor.x > TEXT_COLUMN);
  return { top, draft: onlyWhiteSpace ? " " : draft, footer: rows.slice(end) };
}

/** Whether a composer is drawn, wherever the cursor is. A dialog's chosen row has the same mark, and a number. */
export function endsInComposer(rows: Row[]): boolean {
  const last = rows.findLast((row) => /^[^\s─]/.test(row.text))?.bright ?? "";
  return PROMPT.test(last) && !/^. \d+\. /.test(last);
}

/** The row after the draft: a rule where Codex draws one, else the blank row above the hints. */
function findEnd(rows: Row[], cursorRow: number): number {
  const rule = rows.findIndex((row, index) => index > cursorRow && row.text.startsWith("─"));
  const lastHint = rows.findLastIndex((row) => row.text !== "");
  const gap = rows.findLastIndex((row, index) => index < lastHint && row.text === "");
  return rule >= 0 ? rule : Math.max(gap, cursorRow + 1);
}
