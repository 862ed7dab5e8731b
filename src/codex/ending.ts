import type { Row } from "./rows.ts";

/** `unseen` if the rows hold no mark of a turn, as when it began above them. */
export type Ending = { kind: "answer" | "nothing" | "unseen" } | { kind: "error"; message: string };

/** Old versions show an overloaded model as a mere warning. */
const ERROR = /^(■|⚠ Selected model is at capacity)/;

/** How the last turn in these rows ended. Marks count only in the first column, where a reply's text never is. */
export function readEnding(transcript: Row[]): Ending {
  // Codex's own reviewer follows its error with this line, and a dialog's chosen row also begins with `›`.
  const last = transcript.findLastIndex(
    ({ text, bright }) =>
      ERROR.test(text) || /^•(?! Review was interrupted)/.test(text) || (/^›/.test(text) && !/^›/.test(bright)),
  );
  const [first, ...rest] = last < 0 ? [] : transcript.slice(last).map((row) => row.text);
  if (!first) return { kind: "unseen" };
  if (first.startsWith("›")) return last === 0 ? beneathPinnedMessage(transcript) : { kind: "nothing" };
  if (!ERROR.test(first)) return { kind: "answer" };
  const wrapped = rest.slice(0, Math.max(0, rest.indexOf("")));
  return { kind: "error", message: [first.slice(2), ...wrapped].join(" ") };
}

/**
 * On the alternate screen the message stays in the top row, while a long reply or error scrolls away with its mark.
 * The turn's duration follows a reply after one blank row, a bare message after two, and an error never.
 */
function beneathPinnedMessage(transcript: Row[]): Ending {
  const duration = transcript.findIndex(({ text, bright }) => /^ +Worked for/.test(text) && bright === "");
  if (duration < 0) return { kind: "unseen" };
  return { kind: transcript[duration - 2]?.text ? "answer" : "nothing" };
}
