import { Failure } from "../../base/failure.ts";
import type { Tokens } from "../../codex/log/events.ts";
import { threadOf } from "../../codex/log/files.ts";
import { answerOf, tokensOf } from "../../codex/log/turn.ts";
import { type Observation, refOf } from "../observe/observation.ts";
import { noLogFailure } from "../observe/problems.ts";
import type { FinishedTurn } from "./wait.ts";

export interface Reply {
  pane: string | null;
  /** Null after one of Codex's own commands. */
  reply: string | null;
  thread: string | null;
  model: string | null;
  durationMs: number | null;
  tokens: Tokens | null;
}

export function replyOf({ observation, turn }: FinishedTurn): Reply {
  const { pane, sent, thread, logged } = observation;
  if (!turn && sent?.kind !== "command") {
    if (pane.tags.baseline !== "" || !thread) throw noLogFailure(observation);
    throw new Failure({ cause: "nothing-sent", pane: refOf(observation) });
  }
  return {
    pane: pane.id,
    reply: (turn && answerOf(turn)) ?? null,
    thread: (logged.file && threadOf(logged.file)) ?? null,
    model: turn?.model ?? null,
    durationMs: turn?.durationMs ?? null,
    tokens: (turn && tokensOf(turn)) ?? null,
  };
}

/** Refuses, before anything is sent or waited for, a pane whose reply could never be read. */
export function requireLog(observation: Observation): void {
  const { origin, thread, stage } = observation;
  if (origin.by !== "us" || (!thread && stage === "ready")) throw noLogFailure(observation);
}
