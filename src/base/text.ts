/** Drops every control character but LF and tab. */
export function withoutControls(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Characters that a terminal would drop or act on, or that hide or reorder text. A tab and a line feed are neither. */
const HIDDEN = /[^\P{Cc}\n\t]|[\p{Cs}\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** Shows each such character: ASCII's by their pictures, as in ␍, and the others as in <U+202E>. */
export function showControls(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x80) return String.fromCharCode(0x2400 + Math.min(code, 0x21));
    return `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

export function oneLine(text: string): string {
  return withoutControls(text.replace(/\s+/g, " ")).trim();
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** A short digest for telling texts apart. Pane tags store it, so the algorithm is fixed. */
export function digest(content: string | Uint8Array): string {
  return Bun.hash.xxHash64(content).toString(36);
}

/** Fills each `{{name}}`, and drops the paragraphs that have an empty one. Values are never expanded in turn. */
export function fill(template: string, values: Record<string, string | undefined>): string {
  const slot = /\{\{(\w+)\}\}/g;
  return template
    .trim()
    .split(/\r?\n\r?\n/)
    .filter((paragraph) => [...paragraph.matchAll(slot)].every(([, name = ""]) => values[name]))
    .map((paragraph) => paragraph.replace(slot, (_, name: string) => values[name] ?? ""))
    .join("\n\n");
}

export function lastLines(text: string, lines = 15): string {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-lines)
    .join("\n");
}

/** A digest that nobody can forge, for what a verdict rests on. */
export function checksum(content: string | Uint8Array): string {
  return Bun.CryptoHasher.hash("sha256", content, "hex").slice(0, 24);
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

/** A list for a sentence, however long it is. */
export function listSome(items: readonly string[], most = 20): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].join(", ");
}
