import type { Dialog } from "../base/problems.ts";
import { type Row, textOf } from "./rows.ts";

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

/**
 * The start-up dialogs that get an Enter unasked, at most one a launch. Each is known by its question and its
 * highlighted first row, since the update dialog looks like these, and its first row runs an install. Any other dialog
 * needs no entry: it is shown to the caller.
 */
const START_UP_DIALOGS: StartUpDialog[] = [
  {
    question: /Trust this folder\?|Do you trust the contents of this directory\?/,
    row: /^(Trust and continue|Yes, continue)$/,
    grantsTrust: true,
    notice: (root) => `Accepted Codex's folder-trust dialog for ${root}.`,
  },
  {
    question: /from untrusted folders stay disabled/,
    row: /^Open restricted$/,
    notice: (root) => `Codex runs without the configuration in ${root}/.codex, which could run commands.`,
  },
];

export interface StartUpDialog {
  question: RegExp;
  row: RegExp;
  grantsTrust?: boolean;
  notice(root: string): string;
}

export function startUpDialogOf({ text, options: [first] }: Dialog): StartUpDialog | undefined {
  if (first?.number !== 1 || !first.selected) return undefined;
  return START_UP_DIALOGS.find(
    ({ question, row }) => row.test(first.label) && question.test(text.replace(/\s+/g, " ")),
  );
}

export function isSignInDialog({ text }: Dialog): boolean {
  return /Sign in with/.test(text);
}

/** On the model-upgrade dialog, Escape confirms the highlighted row, and Codex then rewrites the user's config. */
export function takesEscapeForYes({ text }: Dialog): boolean {
  return /\besc confirm|enter\/esc|Try new model/.test(text);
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
