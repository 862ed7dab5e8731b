// Formats untrusted text as Markdown that a forge such as GitHub will render.
import { oneLine, shorten } from "../../base/text.ts";

/** A zero-width space. After a marker such as `@`, it stops a forge from seeing a mention, reference or address. */
const BREAK = "\u200b";
/** Matches text between single backticks. A renderer shows such text as code, and interprets nothing inside it. */
const CODE_SPAN = /((?<!`)`[^`]+`(?!`))/;

/**
 * Puts a model's or an author's text on one line, and escapes it so that no renderer treats it as HTML, an image, a
 * link or a mention. Code spans are kept.
 */
export function asText(text: string, longest = 1000): string {
  // Splitting on a pattern with one group puts the matches at the odd indexes.
  const parts = shorten(oneLine(text), longest).split(CODE_SPAN);
  return parts.map((part, index) => (index % 2 === 1 ? part : escapeMarkup(part))).join("");
}

function escapeMarkup(text: string): string {
  return text
    .replace(/[\\`*_~|![\]$]/g, "\\$&")
    .replace(/@|#(?=\d)|GH-(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

/** Formats text as inline code, with a fence that is longer than any run of backticks in the text. */
export function code(text: string, longest = 200): string {
  const inside = shorten(oneLine(text), longest) || " ";
  const run = (inside.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, pad] = ["`".repeat(run + 1), run > 0 ? " " : ""];
  return `${fence}${pad}${inside}${pad}${fence}`;
}

/** Turns the items that are non-empty strings into bullet points, and drops the rest. */
export function bullets(items: unknown[]): string[] {
  return items.filter((item) => typeof item === "string" && item !== "").map((item) => `- ${item}`);
}

/** Joins as many whole parts as fit in `bytes`, and adds a note that says how many were left out. */
export function within(bytes: number, parts: string[], between = "\n"): string {
  let size = 0;
  const kept = parts.filter((part) => {
    size += Buffer.byteLength(part + between);
    return size <= bytes;
  });
  const rest = parts.length - kept.length;
  return (
    kept.join(between) + (rest > 0 ? `\n\nThere is no room for ${rest} more: see \`codex-pane report --json\`.` : "")
  );
}

export function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
