import { Failure } from "../base/failure.ts";
import type { Dialog } from "../base/problems.ts";
import { digest, withoutControls } from "../base/text.ts";
import type { Input } from "../tmux/write.ts";

export interface Message {
  /** Exactly what Codex logs, and what the model gets. */
  text: string;
  /** `review` goes to Codex's built-in reviewer. `command` opens a view, and starts no turn. */
  kind: "text" | "review" | "compact" | "command";
  /** Paths of files to attach. */
  images?: string[];
}

/** Codex itself takes 1,048,576. */
const LONGEST_MESSAGE = 1_000_000;
export const ZERO_WIDTH_SPACE = "\u200b";
const COMMANDS = new Map<string, Message["kind"]>([
  ["/compact", "compact"],
  ["/model", "command"],
  ["/new", "command"],
]);

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are a terminal's own sequences
const ESCAPE_SEQUENCE = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-~])/g;
/** What Codex puts before a message for each image that is attached to it. */
const IMAGE_LABELS = /^(\[Image #\d+\] *)+/;
const IMAGE_PATH = /^(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+(?<=\.(?:png|jpe?g|gif|webp|bmp|tiff?|ico|avif)["']?)$/is;
const LONGEST_PATH = 4096;

export function toMessage(raw: string): Message {
  const text = withoutControls(raw.toWellFormed().replace(ESCAPE_SEQUENCE, "").replace(/\r\n?/g, "\n")).trim();
  if (text === "") throw new Failure({ cause: "unusable-message", why: "empty" });
  if (text.length > LONGEST_MESSAGE && [...text].length > LONGEST_MESSAGE) {
    throw new Failure({ cause: "unusable-message", why: "too-long" });
  }
  const kind = COMMANDS.get(text);
  if (kind) return { text, kind };
  // `!touch x` would run outside the sandbox, and `/tmp is full` would be taken for a command.
  const special = /^[!/]/.test(text) || namesImage(text);
  return { text: special ? ZERO_WIDTH_SPACE + text : text, kind: "text" };
}

/** One paste that must stand in the composer before the message, and the draft that it then shows. */
export interface PrefixStep {
  paste: string;
  shows: string;
}

/**
 * Codex folds a long paste into a placeholder, and attaches an image only if its path is pasted alone, so these go in
 * apart from the message. Each must show in the composer before the next is pasted.
 */
export function composerPrefix({ kind, images = [] }: Message): PrefixStep[] {
  if (kind === "review") return [{ paste: "/review ", shows: "/review" }];
  const labels = images.map((_, index) => `[Image #${index + 1}]`);
  return images.map((image, index) => ({
    paste: Bun.pathToFileURL(image).href,
    shows: labels.slice(0, index + 1).join(" "),
  }));
}

/** Whether Codex's log of a message stands for the text with this hash. */
export function isLoggedAs(logged: string, hash: string): boolean {
  return [logged, logged.replace(IMAGE_LABELS, "")].some((text) => digest(text.trim()) === hash);
}

export function submit({ text }: Message): Input {
  // After a final `@a.ts`, `$HOME` or `/review`, a popup would take the Enter. Codex trims the space.
  return { text: `${text} `, ...ENTER };
}

/** Identifies a text by its letters and digits, which survive the composer's wrapping. */
export function lettersHashOf(text: string): string {
  return digest(lettersOf(text));
}

/** How a text begins. That of a message's first row on the screen is a prefix of the message's own. */
export function firstLettersOf(text: string): string {
  return lettersOf(text.replace(/^(› )?(\[Image #\d+\] *)+/, "")).slice(0, 80);
}

export function draftMatches(draft: string, lettersHash: string): boolean {
  const text = draft.replace(IMAGE_LABELS, "");
  const isFolded = /^ *(\/review )?\[Pasted Content \d+ chars\]$/.test(text);
  return draft !== "" && (isFolded || [draft, text].some((each) => lettersHashOf(each) === lettersHash));
}

export const ENTER: Input = { keys: ["Enter"] };
export const ESCAPE: Input = { keys: ["Escape"] };

/** Stops a turn that has ignored Escape. With no turn and no draft, it quits Codex. */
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

function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}

/** Pasted alone, an image's path attaches it. Codex reads the paste as a file URL, or as shell words with comments. */
function namesImage(text: string): boolean {
  const readings = [text, text.replace(/(^|\s)#.*/g, "").trim()];
  return /^["']?file:\//i.test(text) || readings.some((each) => each.length <= LONGEST_PATH && IMAGE_PATH.test(each));
}
