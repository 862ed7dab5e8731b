// Other people's words in Markdown that a forge will render.
import { oneLine, shorten } from "../../base/text.ts";

/** It parts a mark from what follows, so that a forge sees no mention, reference or address. */
const BREAK = "\u200b";

/** A model's or an author's words on one line, which no renderer takes for HTML, an image, a link or a mention. */
export function asText(text: string, longest = 1000): string {
  return shorten(oneLine(text), longest)
    .replace(/[\\`*_~|![\]$]/g, "\\$&")
    .replace(/@|#(?=\d)|GH-(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

/** Its fence is longer than any run of backticks inside. */
export function code(text: string, longest = 200): string {
  const inside = shorten(oneLine(text), longest) || " ";
  const run = (inside.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const [fence, pad] = ["`".repeat(run + 1), run > 0 ? " " : ""];
  return `${fence}${pad}${inside}${pad}${fence}`;
}

/** A list of those items that are texts, and not empty. */
export function bullets(items: unknown[]): string[] {
  return items.filter((item) => typeof item === "string" && item !== "").map((item) => `- ${item}`);
}

/** As many whole parts as fit into that many bytes, and a word on those that do not. */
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
