import { Failure } from "../base/failure.ts";
import { digest, withoutControls } from "../base/text.ts";
import type { Input } from "../tmux/write.ts";
import type { Dialog } from "./dialog.ts";

export interface Message {
  /** Exactly what Codex logs, and what the model gets. */
  text: string;
  /** `review` goes to Codex's built-in reviewer. `command` opens a view, and starts no turn. */
  kind: "text" | "review" | "compact" | "command";
}

/** Codex itself takes 1,048,576. */
const LONGEST_MESSAGE = 1_000_000;
const ZERO_WIDTH_SPACE = "\u200b";
const COMMANDS = new Map<string, Message["kind"]>([
  ["/compact", "compact"],
  ["/model", "command"],
  ["/new", "command"],
]);

const IMAGE_PATH = /^(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+(?<=\.(?:png|jpe?g|gif|webp|bmp|tiff?|ico|avif)["']?)$/is;
const LONGEST_PATH = 4096;

export function toMessage(raw: string): Message {
  const text = withoutControls(raw.toWellFormed().replace(/\r\n?/g, "\n")).trim();
  if (text === "") throw new Failure("usage", "the message is empty");
  if (text.length > LONGEST_MESSAGE && [...text].length > LONGEST_MESSAGE) {
    throw new Failure("usage", "the message is over 1,000,000 characters; name a file for Codex to read instead");
  }
  const kind = COMMANDS.get(text);
  if (kind) return { text, kind };
  // `!touch x` would run outside the sandbox, and `/tmp is full` would be taken for a command.
  const special = /^[!/]/.test(text) || namesImage(text);
  return { text: special ? ZERO_WIDTH_SPACE + text : text, kind: "text" };
}

/**
 * What must stand in the composer before the message. Codex folds a long paste into a placeholder, so a command has
 * to be pasted apart from it, and old versions stop reading if the two pastes come at once.
 */
export function leadOf({ kind }: Message): string {
  return kind === "review" ? "/review" : "";
}

/** A lead that does nothing in a shell, and that Codex trims. Once it shows, Codex is known to be reading its keys. */
export const SIGN_OF_LIFE = " ";

export function paste(text: string): Input {
  // After a final `@a.ts`, `$HOME` or `/review`, a popup would take the Enter. Codex trims the space.
  return { text: `${text} `, keys: [] };
}

export function submit({ text }: Message): Input {
  return { ...paste(text), ...ENTER };
}

/** Identifies a text by its letters and digits, which survive the composer's wrapping. */
export function sketchOf(text: string): string {
  return digest(lettersOf(text));
}

/** How a text begins. That of a message's first row on the screen is a prefix of the message's own. */
export function openingOf(text: string): string {
  return lettersOf(text).slice(0, 80);
}

export function draftMatches(draft: string, sketch: string): boolean {
  return draft !== "" && (sketchOf(draft) === sketch || /^ *(\/review )?\[Pasted Content \d+ chars\]$/.test(draft));
}

export const ENTER: Input = { keys: ["Enter"] };
export const ESCAPE: Input = { keys: ["Escape"] };

/** Stops a turn where Escape is ignored, as old versions do mid-stream. With no turn and no draft, it quits Codex. */
export const CONTROL_C: Input = { keys: ["C-c"] };

/** The `x` makes sure that there is a draft for C-c to clear. */
export const CLEAR_DRAFT: Input = { text: "x", keys: ["C-c"] };

/** Moves a dialog's highlight by one row. A digit would pick at once in some dialogs, and only move in others. */
export function moveTowards(from: number, to: number): Input {
  return { keys: [to > from ? "Down" : "Up"] };
}

/** In a pager, Escape steps back through the conversation instead. */
export function close({ text, options }: Dialog): Input {
  return options.length === 0 && /\bq (to )?(quit|close)\b[^\n]*$/.test(text) ? { keys: ["q"] } : ESCAPE;
}

export const ENTER_SETTING = "tui.keymap";

function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

/** Pasted alone, an image's path attaches it. Codex reads the paste as a file URL, or as shell words with comments. */
function namesImage(text: string): boolean {
  const readings = [text, text.replace(/(^|\s)#.*/g, "").trim()];
  return /^["']?file:\//i.test(text) || readings.some((each) => each.length <= LONGEST_PATH && IMAGE_PATH.test(each));
}
