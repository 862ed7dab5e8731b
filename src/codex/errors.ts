import type { TurnFailure } from "../base/problems.ts";

type FailureCode = TurnFailure["code"];

export interface TurnError {
  message: string;
  /** Codex's name for the error, where it logs one. */
  name?: string;
  status?: number;
}

/** Matches the names that Codex logs, and the words that it shows on the screen. The first match counts. */
const KINDS: [FailureCode, RegExp][] = [
  ["usage-limit", /usage[_ ]limit|spend[_ ](limit|cap)|insufficient_quota|quota exceeded|out of credits/i],
  ["auth", /unauthorized|status:? 401|(sign|log) in again|refresh token/i],
  ["context-full", /context[_ ](window|length)/i],
  ["interrupted", /^Conversation interrupted/m],
];

export function classifyError({ message, name = "", status }: TurnError): { code: FailureCode; retryable: boolean } {
  const http = status ?? Number(/status:? (\d{3})/.exec(message)?.[1]);
  const kindOf = (text: string): FailureCode | undefined => KINDS.find(([, pattern]) => pattern.test(text))?.[0];
  const code = http === 401 ? "auth" : (kindOf(name) ?? kindOf(message));
  if (code) return { code, retryable: false };
  const refused =
    (http >= 400 && http < 500 && http !== 408 && http !== 429) ||
    /bad_request|invalid_request|policy|cybersecurity/.test(name + message);
  return { code: "model-error", retryable: !refused };
}
