import { type Row, textOf } from "./rows.ts";

export interface Dialog {
  /** All of it, options included. */
  text: string;
  options: { number: number; label: string; selected: boolean }[];
}

const OPTION = /^ {0,4}(?:([›>]) )?(\d{1,2})\. (.+)$/;
/** What a message, a command or a notice in the transcript begins with. */
const TRANSCRIPT_ENTRY = /^[›•◦■⚠✔✗╰─]/;
const MOST_ROWS = 30;

/** Reads the view that has taken the composer's place. Whether one has is never decided from these words. */
export function readDialog(rows: Row[]): Dialog {
  const filled = rows.slice(0, rows.findLastIndex((row) => row.text !== "") + 1);
  const options: Dialog["options"] = [];
  let top = filled.length;
  // From the bottom up while the numbers count down, so a numbered list in the reply above is left out.
  for (const [index, row] of [...filled.entries()].reverse()) {
    const [, mark, number, label] = OPTION.exec(row.text) ?? [];
    if (!label || (options[0] && Number(number) !== options[0].number - 1)) continue;
    options.unshift({ number: Number(number), label: label.replace(/ {2,}/g, ": "), selected: mark !== undefined });
    top = index;
  }
  const isMenu = options.some((option) => option.selected);
  const entry = isMenu ? filled.slice(0, top).findLastIndex((row) => TRANSCRIPT_ENTRY.test(row.text)) : -1;
  const shown = filled.slice(entry + 1).filter((row) => row.text !== "");
  return { text: textOf(shown.slice(-MOST_ROWS)), options: isMenu ? options : [] };
}

/** Folder trust with its "yes" row highlighted. The update dialog looks alike, and its first row runs an install. */
export function isTrustDialog({ text, options }: Dialog): boolean {
  const accepts = options.some(
    ({ number, label, selected }) => number === 1 && selected && /^(Trust and continue|Yes, continue)$/.test(label),
  );
  return accepts && /Trust this folder\?|Do you trust the contents of this directory\?/.test(text.replace(/\s+/g, " "));
}

/** An approval or a question, by the hint on its last row. */
export function holdsUpTurn({ text }: Dialog): boolean {
  return /(esc to cancel|to interrupt|to submit answer)$/.test(text);
}

/** Moving the highlight changes only the mark, and can scroll the options. */
export function isSameQuestion(a: Dialog, b: Dialog): boolean {
  const question = ({ text }: Dialog): string | undefined => text.split(/^[ ›>↑]*(?:\d+\. |$)/m)[0];
  return question(a) === question(b);
}
