import { answerOf, type Turn } from "../codex/log/turn.ts";
import { conversationOf } from "./conversation.ts";
import type { View } from "./view.ts";

export interface Exchange {
  message: string;
  reply: string | null;
  state: "answered" | "running" | "interrupted" | "failed";
  error: string | null;
  model: string | null;
}

/** The whole conversation, oldest turn first, without the turns that only compacted it. */
export function exchangesOf(view: View): Exchange[] {
  const turns = [...conversationOf(view)].reverse();
  return turns
    .filter(({ messages, said }) => messages.length + said.length > 0)
    .map((turn) => ({
      message: turn.messages.join("\n\n"),
      reply: answerOf(turn) ?? null,
      state: stateOf(turn, turn === turns.at(-1) && view.activity.state !== "exited"),
      error: turn.error?.message ?? null,
      model: turn.model ?? null,
    }));
}

export function toMarkdown(exchanges: Exchange[]): string {
  const sections = exchanges.map(({ message, reply, state, error }, index) => {
    const outcome = reply ?? `*No answer: ${[state, error].filter(Boolean).join(": ")}*`;
    return `## Turn ${index + 1}\n\n### Message\n\n${message}\n\n### Codex\n\n${outcome}\n`;
  });
  return ["# Conversation with Codex\n", ...sections].join("\n");
}

function stateOf(turn: Turn, mayGoOn: boolean): Exchange["state"] {
  if (turn.state === "running" && mayGoOn) return "running";
  if (turn.state === "aborted") return "interrupted";
  return answerOf(turn) === undefined ? "failed" : "answered";
}
