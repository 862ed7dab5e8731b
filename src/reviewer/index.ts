export type { Tokens } from "../codex/log/events.ts";
export type { NativeReview } from "../codex/log/native-review.ts";
export type { Answer, ConversationChoice, History, Outcome, Place, Prompt, Received, Reviewer } from "./reviewer.ts";

/** What became of a command that ran with a reviewer's confinement. `code` is undefined if it did not run to its end. */
export interface ConfinedResult {
  code?: number;
  output: string;
}

export type RunConfined = (command: string) => Promise<ConfinedResult>;
