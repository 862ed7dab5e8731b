export type { Tokens } from "../codex/log/events.ts";
export type { NativeReview } from "../codex/log/native-review.ts";
export type { ConfinedOptions, ConfinedResult } from "../codex/sandbox.ts";
export type { ProofFile, ProofFolder } from "../sandbox/proof-files.ts";
export { readRegularFile } from "../sandbox/proof-files.ts";
export { wayIn } from "../sandbox/way-in.ts";
export type {
  Answer,
  AnswerLocation,
  ConversationChoice,
  History,
  Prompt,
  Received,
  Reviewer,
  RunConfined,
  TurnOutcome,
} from "./reviewer.ts";
