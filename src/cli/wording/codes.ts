import type { Problem } from "../../base/problems.ts";
import type { Voice } from "./voice.ts";

/** Maps each `error.code` to its exit code. */
export const EXIT_CODES = {
  usage: 1,
  environment: 1,
  "launch-failed": 1,
  "no-pane": 1,
  "not-ours": 1,
  "not-delivered": 1,
  "no-log": 1,
  internal: 1,
  "needs-input": 2,
  timeout: 3,
  "usage-limit": 4,
  auth: 4,
  "context-full": 4,
  interrupted: 4,
  exited: 4,
  "no-answer": 4,
  "unreadable-verdict": 4,
  "not-reviewed": 4,
  "proof-not-run": 4,
  "model-error": 4,
  busy: 5,
  "fail-on": 6,
  unreviewed: 6,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

/** The words that `wait` prints, by exit code. */
export const OUTCOMES: Record<number, string> = { 2: "NEEDS_INPUT", 3: "TIMEOUT", 4: "FAILED" };

export const RETRYABLE: ErrorCode[] = ["not-delivered", "timeout", "exited", "no-answer", "unreadable-verdict", "busy"];

/** A problem as it is presented to the user. */
export interface Wording {
  code: ErrorCode;
  message: string;
  /** The command to run, or the thing to do. */
  next?: string;
  /** Text to quote below the message. Set this if the problem has no `quote` of its own, or to override it. */
  quote?: string;
  retryable?: boolean;
}

/** Requires one function for each cause in a group, so that a new cause does not compile until it has a message. */
export type Wordings<Group extends Problem> = {
  [Cause in Group["cause"]]: (problem: Extract<Group, { cause: Cause }>, voice: Voice) => Wording;
};
