// Runs a command for the command line or the MCP server, and turns any failure into a message.
import type { Context, Reporter } from "../base/context.ts";
import { Failure, problemOf } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import { indent } from "../base/text.ts";
import { systemClock } from "../base/time.ts";
import { runTmux } from "../tmux/run.ts";
import type { Call, Command, Result } from "./command.ts";
import { EXIT_CODES, OUTCOMES } from "./wording/codes.ts";
import { wordProblem } from "./wording/problems.ts";
import type { Voice } from "./wording/voice.ts";

export interface CommandOutcome {
  exitCode: number;
  text: string;
  json: object;
  /** A message for people that says what went wrong and what to do next. */
  error?: string;
}

export function newContext(report: Reporter, cancelled?: AbortSignal): Context {
  return { id: crypto.randomUUID().slice(0, 8), clock: systemClock(cancelled), tmux: runTmux, report };
}

export async function execute(command: Command, call: Call): Promise<CommandOutcome> {
  const result = await command.run(call).catch((error: unknown): Result => {
    if (error instanceof Error && !(error instanceof Failure)) call.context.report.debug(error.stack ?? "");
    return { text: "", json: {}, problem: problemOf(error) };
  });
  const { text, json, problem } = result;
  return problem
    ? failedOutcome(problem, call.voice, { ...result, ...command.onProblem?.(problem, call) }, command.waits)
    : { exitCode: 0, text, json };
}

/**
 * Builds the outcome of a failed command. `known` is the output that the command can still give despite the problem. If
 * `waits` is set, the JSON also says how the wait ended.
 */
export function failedOutcome(
  problem: Problem,
  voice: Voice,
  known: Partial<Result> = {},
  waits = false,
): CommandOutcome {
  const { code, message, quote, retryable, next: usual } = wordProblem(problem, voice);
  const next = known.next?.(usual) ?? usual;
  const exitCode = EXIT_CODES[code];
  const outcome = OUTCOMES[exitCode];
  const facts = {
    ...(waits && outcome && { outcome, source: null, dialog: null }),
    ...("pane" in problem && problem.pane && { pane: problem.pane.id }),
    ...("source" in problem && problem.source && { source: problem.source }),
    ...("dialog" in problem && { dialog: problem.dialog }),
  };
  return {
    exitCode,
    text: known.printsOutcome ? (outcome ?? "") : (known.text ?? ""),
    json: {
      ...facts,
      ...known.json,
      error: { code, message: [message, quote].filter(Boolean).join("\n"), retryable, next },
    },
    error: [message, quote && indent(quote), next && `Next: ${next}`].filter(Boolean).join("\n"),
  };
}
