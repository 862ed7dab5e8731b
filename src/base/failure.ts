import type { Problem } from "./problems.ts";

const EXIT_CODES = {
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
  "model-error": 4,
  busy: 5,
  "fail-on": 6,
  unreviewed: 6,
} as const;

export type FailureCode = keyof typeof EXIT_CODES;

const OUTCOMES: Record<number, string> = { 2: "NEEDS_INPUT", 3: "TIMEOUT", 4: "FAILED" };

const RETRYABLE: FailureCode[] = ["not-delivered", "timeout", "exited", "no-answer", "unreadable-verdict", "busy"];

export interface FailureOptions {
  /** Somebody else's words: Codex's, the shell's, git's. */
  quote?: string;
  /** The command to run, or the thing to do. */
  next?: string;
  retryable?: boolean;
}

/** Everything that ends a call with an exit code other than 0. */
export class Failure extends Error {
  readonly quote?: string;
  readonly retryable: boolean;
  next?: string;
  /** JSON keys that are known in spite of the failure. */
  facts: Record<string, unknown> = {};
  /** What stdout gets in spite of the failure. */
  text = "";

  constructor(
    readonly code: FailureCode,
    message: string,
    options: FailureOptions = {},
  ) {
    super(message);
    this.quote = options.quote;
    this.next = options.next;
    this.retryable = options.retryable ?? RETRYABLE.includes(code);
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }

  /** The word that `wait` prints for this failure, if it has one. */
  get outcome(): string | undefined {
    return OUTCOMES[this.exitCode];
  }

  with(facts: object, text = this.text): this {
    Object.assign(this.facts, facts);
    this.text = text;
    return this;
  }
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof Error && "syscall" in error) return new Failure("environment", error.message);
  return new Failure("internal", `unexpected error: ${messageOf(error)}`, {
    next: "run it again with CODEX_PANE_DEBUG=1, and report what that prints",
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A failure as data, which the front puts into words. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}
