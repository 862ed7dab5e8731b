// Offers Claude as the reviewer when Codex cannot answer. The caller decides, so the switch is never silent.
import type { Problem } from "../base/problems.ts";
import type { Result } from "./command.ts";
import { type Voice, withComment } from "./wording/voice.ts";

/** A call with one of these flags could not be repeated with Claude. */
const FLAGS_FOR_CODEX = ["native", "sandbox", "model", "resume"];

export function offerOtherReviewer(
  problem: Problem,
  flags: Record<string, unknown>,
  voice: Voice,
): Partial<Result> | undefined {
  if (FLAGS_FOR_CODEX.some((name) => flags[name])) return undefined;
  if (!isCodexOut(problem) || !Bun.which("claude", { PATH: process.env.PATH ?? "" })) return undefined;
  const remark = "tell the user that Claude reviews in Codex's place";
  return { next: (usual) => withComment(voice.again("--reviewer", "claude"), `${remark}; or ${usual}`) };
}

/** Whether Codex is out of quota, is signed out, or refuses the request. */
function isCodexOut(problem: Problem): boolean {
  if (problem.cause === "dialog") return problem.isSignIn === true;
  if (problem.cause !== "turn-failed" || problem.reviewer !== "codex") return false;
  const { code, retryable } = problem.failure;
  return code === "usage-limit" || code === "auth" || (code === "model-error" && !retryable);
}
