import type { Row } from "./rows.ts";

/** `unseen` if the rows hold no mark of a turn, as when it began above them. */
export type Ending =
  | { kind: "nothing" | "unseen" }
  /** `to` is the first row of the message that was answered, if the rows reach back to it. */
  | { kind: "answer"; to?: string }
  | { kind: "error"; message: string };

const ERROR = /^■/;

/** How the last turn in these rows ended. Marks count only in the first column, where a reply's text never is. */
export function readEnding(transcript: Row[]): Ending {
  // Codex's own reviewer follows its error with this line.
  const last = transcript.findLastIndex(
    (row) => ERROR.test(row.text) || /^•(?! Review was interrupted)/.test(row.text) || isMessage(row),
  );
  const [first, ...rest] = last < 0 ? [] : transcript.slice(last).map((row) => row.text);
  if (!first) return { kind: "unseen" };
  if (first.startsWith("›")) return last === 0 ? beneathPinnedMessage(transcript) : { kind: "nothing" };
  // Start-up's notices have the mark of a reply, but follow the banner with no message in between.
  const asked = transcript.findLastIndex(isMessage);
  const isUnasked = transcript.findLastIndex(isBanner) > asked;
  if (!ERROR.test(first)) return isUnasked ? { kind: "nothing" } : { kind: "answer", to: transcript[asked]?.text };
  const wrapped = rest.slice(0, Math.max(0, rest.indexOf("")));
  return { kind: "error", message: [first.slice(2), ...wrapped].join(" ") };
}

/** A dialog's chosen row also begins with `›`, but a bright one. */
function isMessage({ text, bright }: Row): boolean {
  return text.startsWith("›") && !bright.startsWith("›");
}

/** What opens a conversation. Its version is dim, unlike that in a reply which quotes it. */
function isBanner({ text, bright }: Row): boolean {
  return text.includes(">_ OpenAI Codex (v") && !bright.includes("(v");
}

/**
 * On the alternate screen the message stays in the top row, while a long reply or error scrolls away with its mark.
 * The turn's duration follows a reply after one blank row, a bare message after two, and an error never.
 */
function beneathPinnedMessage(transcript: Row[]): Ending {
  const duration = transcript.findIndex(({ text, bright }) => /^ +Worked for/.test(text) && bright === "");
  if (duration < 0) return { kind: "unseen" };
  return transcript[duration - 2]?.text ? { kind: "answer", to: transcript[0]?.text } : { kind: "nothing" };
}
