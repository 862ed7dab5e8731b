import { turnsBackwards } from "../../codex/log/history.ts";
import { answerOf, type Turn } from "../../codex/log/turn.ts";
import { currentLog, hasHistory } from "../observe/conversation.ts";
import type { Observation } from "../observe/observation.ts";
import { holdsTurn, occupancy } from "../observe/occupancy.ts";
import { noLogFailure } from "../observe/problems.ts";
import { failureOfTurn } from "../observe/turn-state.ts";

export interface Exchange {
  message: string;
  reply: string | null;
  state: "answered" | "running" | "interrupted" | "failed";
  error: string | null;
  model: string | null;
  commands: string[];
}

/** The whole conversation, oldest turn first, without the turns that only compacted it. */
export function exchangesOf(observation: Observation): Exchange[] {
  const file = currentLog(observation);
  // A log that is out of reach is an error, never an empty conversation.
  if (!file && (observation.origin.by !== "us" || hasHistory(observation))) throw noLogFailure(observation);
  const turns = file ? [...turnsBackwards(file)].reverse() : [];
  return turns
    .filter(({ messages, said }) => messages.length + said.length > 0)
    .map((turn) => {
      const state = stateOf(turn, turn === turns.at(-1) ? observation : undefined);
      return {
        message: turn.messages.join("\n\n"),
        reply: (state === "answered" && answerOf(turn)) || null,
        state,
        error: turn.error?.message ?? null,
        model: turn.model ?? null,
        commands: turn.commands ?? turn.calls ?? [],
      };
    });
}

/** `observation` is given for the last turn, the only one that can still be running. */
function stateOf(turn: Turn, observation: Observation | undefined): Exchange["state"] {
  if (turn.state === "running" && turn.messages.length <= 1) {
    if (!observation) return "failed";
    const state = occupancy(observation);
    if (holdsTurn(state) || state.is === "unsure") return "running";
    return observation.pane.tags.given_up === "" ? "failed" : "interrupted";
  }
  const failure = failureOfTurn(turn);
  if (!failure) return "answered";
  return failure.code === "interrupted" ? "interrupted" : "failed";
}
