// Defines what a review needs from a reviewer. A reviewer keeps no state between calls: an `AnswerLocation` is plain
// data, from which any later process can collect the answer.
import type { PaneRef, TurnFailure } from "../base/problems.ts";
import type { Tokens } from "../codex/log/events.ts";
import type { NativeReview } from "../codex/log/native-review.ts";

import type { ConfinedOptions, ConfinedResult } from "../codex/sandbox.ts";
import type { ProofFile, ProofFolder } from "../sandbox/proof-files.ts";

export interface Reviewer {
  readonly name: string;
  /** Waits until the reviewer is free, and returns where the answer to this prompt will be found. Sends nothing. */
  prepare(prompt: Prompt, conversation: ConversationChoice): Promise<{ place: AnswerLocation; hasWaited: boolean }>;
  /** Sends the prompt. Returns false, without sending anything, if another caller got there first. */
  send(prompt: Prompt, place: AnswerLocation): Promise<boolean>;
  /**
   * Returns the outcome of the turn. With `wait`, the outcome is never `running`: if the turn outlasts the call's time
   * limit, a timeout is thrown instead.
   */
  collect(place: AnswerLocation, options: { wait: boolean }): Promise<TurnOutcome>;
  /**
   * Reads the proof files that the reviewer wrote in a round. The paths in `owned` may replace files of the checkout at
   * `root`.
   */
  proofFiles(round: string, root: string, owned: string[]): Promise<ProofFolder>;
  /** Reads the current conversation, newest exchange first, to pick up a loop that release 0.1 began there. */
  history(options: { wait: boolean }): Promise<History | undefined>;
}

/** Runs a command in the checkout, with no more rights than a reviewer has. */
export type RunConfined = (command: string, options: ConfinedOptions) => Promise<ConfinedResult>;

/**
 * Chooses the conversation for a prompt. `new` always starts another conversation, for example when the current one is
 * full. `of-work` continues in `earlier`, where the work was last reviewed. For new work, `of-work` starts another
 * conversation, so that no review pays for the history of unrelated work.
 */
export type ConversationChoice = { is: "new" } | { is: "of-work"; earlier?: AnswerLocation };

export interface Prompt {
  text: string;
  /** Whether the prompt goes to the program's built-in reviewer. */
  native?: boolean;
  /** The paths of the image files to attach. */
  images?: string[];
  /** A folder outside the checkout that the reviewer must be able to read. */
  folder?: string;
  /** The commit that the change starts from, by default HEAD. A secret unchanged since that commit is not hidden. */
  start?: string | null;
  /** Only a brief has this field. It gives the round, and the files that the reviewer's proof folder starts with. */
  proofs?: { round: string; files: ProofFile[] };
}

export interface AnswerLocation {
  reviewer: string;
  /** The conversation's id, or the start of it. */
  conversation: string;
  /** The pane in which a person can watch the turn. */
  pane?: PaneRef;
  /** Data that only this reviewer's implementation interprets, and uses to find the answer. */
  details: unknown;
}

export type TurnOutcome =
  | { is: "answered"; answer: Answer }
  | { is: "failed"; failure: TurnFailure }
  | { is: "running" }
  /** The prompt never arrived. */
  | { is: "lost" };

export interface Answer {
  id: string;
  text: string;
  native?: NativeReview;
  /**
   * Everything else that the model said in the turn, oldest first: commentary, and messages before its last command.
   */
  before: string[];
  /** Whether the prompt reached the model uncut, and the model then took a step of its own before any compaction. */
  gotPrompt: boolean;
  /** The tool output that reached the model, by the same rule as `gotPrompt`. Undefined if there is no way to tell. */
  received?: Received[];
  model?: string;
  tokens?: Tokens;
}

export interface Received {
  /** The command or tool call that the model asked for. */
  command: string;
  output: string;
}

export interface History {
  place: AnswerLocation;
  exchanges: Iterable<{ id: string; message: string; isRunning: boolean; answer?: Answer }>;
}
