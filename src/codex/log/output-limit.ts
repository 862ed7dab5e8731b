// Codex logs a script's output whole, and cuts it afterwards for the model. This file repeats that cut.

/** The least `tool_output_token_limit` that a pane is launched with. It is also the default of Codex's own models. */
export const OUTPUT_TOKENS = 10_000;
/** The limit of a pane in a home of ours, at which one script can read the rest of a large patch. */
export const REVIEW_OUTPUT_TOKENS = 60_000;
/** Codex lets a whole output exceed the limit by this factor. */
const ALLOWANCE = 1.2;
const BYTES_PER_TOKEN = 4;

/** The limit to assume where a log states none, as in Codex 0.154. */
export function assumedLimit(isOurHome: boolean): number {
  return (isOurHome ? REVIEW_OUTPUT_TOKENS : OUTPUT_TOKENS) * ALLOWANCE;
}

/**
 * What the model gets of one output's parts. They come whole until the tokens run out. The part that overflows loses
 * its middle, and those after it are left out. Codex 0.177 logs `tokens`, and Codex 0.154 does not.
 */
export function withinLimit(parts: string[], tokens = OUTPUT_TOKENS * ALLOWANCE): string[] {
  const kept: string[] = [];
  let left = tokens;
  for (const part of parts) {
    const cost = Math.ceil(Buffer.byteLength(part) / BYTES_PER_TOKEN);
    if (cost > left) return [...kept, withoutMiddle(part, left, cost - left)];
    kept.push(part);
    left -= cost;
  }
  return kept;
}

/** The two lines that the cut runs through are dropped too. */
function withoutMiddle(text: string, keptTokens: number, lostTokens: number): string {
  const bytes = Buffer.from(text);
  const half = Math.floor((keptTokens * BYTES_PER_TOKEN) / 2);
  const head = bytes.toString("utf8", 0, half).split("\n").slice(0, -1);
  const tail = bytes
    .toString("utf8", bytes.length - half)
    .split("\n")
    .slice(1);
  return [...head, `…${lostTokens} tokens truncated…`, ...tail].join("\n");
}
