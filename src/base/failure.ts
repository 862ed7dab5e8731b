import type { Problem } from "./problems.ts";

/** Ends a call. It holds only data: the front gives it its words and its exit code. */
export class Failure extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

/** What any error comes to. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Failure) return error.problem;
  if (error instanceof Error && "syscall" in error) return { cause: "system", quote: error.message };
  return { cause: "bug", quote: messageOf(error) };
}

export function hasCause(error: unknown, ...causes: Problem["cause"][]): error is Failure {
  return error instanceof Failure && causes.includes(error.problem.cause);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
