import { Failure } from "../base/failure.ts";
import { self } from "../base/shell.ts";
import type { Tokens } from "../codex/log/events.ts";
import { threadOf } from "../codex/log/files.ts";
import { answerOf, tokensOf } from "../codex/log/turn.ts";
import { noLog } from "./failures.ts";
import type { View } from "./view.ts";
import type { Finished } from "./wait.ts";

export interface Reply {
  pane: string;
  /** Null after one of Codex's own commands. */
  reply: string | null;
  thread: string | null;
  model: string | null;
  durationMs: number | null;
  tokens: Tokens | null;
}

export function replyOf({ view, turn, file }: Finished): Reply {
  if (!turn && view.sent?.kind !== "command") {
    if (view.pane.tags.baseline !== "" || !view.thread) throw noLog(view);
    throw new Failure("no-answer", "Nothing has been sent in this conversation.", {
      next: self("ask", "MESSAGE"),
      retryable: false,
    }).with({ pane: view.pane.id });
  }
  return {
    pane: view.pane.id,
    reply: (turn && answerOf(turn)) ?? null,
    thread: (file && threadOf(file)) ?? null,
    model: turn?.model ?? null,
    durationMs: turn?.durationMs ?? null,
    tokens: (turn && tokensOf(turn)) ?? null,
  };
}

/** Refuses, before anything is sent or waited for, a pane whose reply could never be read. */
export function requireLog(view: View): void {
  if (!view.launch || (!view.thread && view.stage === "ready")) throw noLog(view);
}
