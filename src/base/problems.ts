// Everything that can end a call, as data. The front gives each cause its exit code, its words and its cure.

/** Why a turn has no answer. The review store keeps these codes. */
export const TURN_FAILURES = [
  "usage-limit",
  "auth",
  "context-full",
  "interrupted",
  "exited",
  "no-answer",
  "model-error",
] as const;

export interface TurnFailure {
  code: (typeof TURN_FAILURES)[number];
  /** The model's, or its program's, own words. */
  quote?: string;
  retryable?: boolean;
  /** When a usage limit ends, in seconds since 1970. */
  resetsAt?: number;
}

type ScopeProblem =
  | { cause: "outside-git"; root: string }
  | { cause: "unknown-commit"; flag: string; ref: string }
  | { cause: "no-shared-history"; ref: string; shallow: boolean }
  | { cause: "missing-history"; commit: string; shallow: boolean }
  | { cause: "no-base" }
  | { cause: "too-large"; over: "files" | "bytes"; largest: { path: string; amount: number }[]; exclude: string[] }
  | { cause: "native-plan" };

type LoopProblem =
  | { cause: "unknown-finding"; flag: string; id: string; known: string[] }
  | { cause: "claims-span-loops"; ids: string[] }
  | { cause: "damaged-store"; file: string; folder: string; isNewer: boolean }
  | { cause: "round-running"; pane?: string }
  | { cause: "round-unfinished" }
  | { cause: "round-failed"; reviewer: string; pane?: string; failure: TurnFailure }
  | { cause: "unreadable-verdict"; reason: string; quote: string; pane?: string }
  | { cause: "could-not-read"; quote: string; pane?: string }
  | { cause: "unseen"; paths: string[]; fitting: string[]; pane?: string };

export type Problem = Readonly<ScopeProblem | LoopProblem>;
