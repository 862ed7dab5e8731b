export interface Row {
  text: string;
  /** The same, with spaces in place of dim characters. Dimness marks the TUI's own words: a reply cannot ask for it. */
  bright: string;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a styled capture is made of escape sequences
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\].*?(?:\x07|\x1b\\)|([^\x00-\x1f]+)/g;

/** With animations on, braille dots twinkle round an idle composer. */
const SPARKLES = /[\u2800-\u28ff]/g;

/** Splits a styled capture into rows. A style carries on from one row to the next. */
export function readRows(screen: string): Row[] {
  let dim = false;
  return screen.split("\n").map((line) => {
    let text = "";
    let bright = "";
    for (const [, style, run] of line.replace(SPARKLES, " ").matchAll(TOKEN)) {
      if (style !== undefined) dim = dimAfter(style, dim);
      text += run ?? "";
      bright += dim ? " ".repeat(run?.length ?? 0) : (run ?? "");
    }
    return { text: text.trimEnd(), bright: bright.trimEnd() };
  });
}

export function textOf(rows: Row[]): string {
  return rows.map((row) => row.text).join("\n");
}

function dimAfter(style: string, before: boolean): boolean {
  // A colour's own numbers are not attributes.
  const codes = style.replace(/\b[345]8;(5;\d+|2;\d+;\d+;\d+)/g, "39").split(";");
  const last = codes.findLast((code) => ["", "0", "2", "22"].includes(code));
  return last === undefined ? before : last === "2";
}
