import type { Row } from "./rows.ts";

export type Ending = { kind: "answer" } | { kind: "nothing" } | { kind: "error"; message: string };

/** Old versions show an overloaded model as a mere warning. */
const ERROR = /^(■|⚠ Selected model is at capacity)/;

/** How the last turn on the screen ended. Marks count only in the first column, where a reply's text never is. */
export function readEnding(transcript: Row[]): Ending {
  // Codex's own reviewer follows its error with this line, and a dialog's chosen row also begins with `›`.
  const last = transcript.findLastIndex(
    ({ text, bright }) =>
      ERROR.test(text) || /^•(?! Review was interrupted)/.test(text) || (/^›/.test(text) && !/^›/.test(bright)),
  );
  const [first, ...rest] = last < 0 ? [] : transcript.slice(last).map((row) => row.text);
  if (first?.startsWith("›")) return { kind: "nothing" };
  if (!first || !ERROR.test(first)) return { kind: "answer" };
  const wrapped = rest.slice(0, Math.max(0, rest.indexOf("")));
  return { kind: "error", message: [first.slice(2), ...wrapped].join(" ") };
}
