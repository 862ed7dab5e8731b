// All that a review needs from whoever reviews. A reviewer keeps no state between calls: a `AnswerLocation` is plain data, from
// which any later process can collect the answer.
import type { PaneRef, TurnFailure } from "../base/problems.ts";
import type { Tokens } from "../codex/log/events.ts";
import type { NativeReview } from "../codex/log/native-review.ts";

import type { ConfinedOptions, ConfinedResult } from "../codex/sandbox.ts";
import type { ProofFile, ProofFolder } from "../sandbox/proof-files.ts";

export interface Reviewer {
  readonly name: string;
  /** Waits until it is free, and says where the answer to this prompt will be found. Nothing is sent. */
  prepare(prompt: Prompt, conversation: ConversationChoice): Promise<{ place: AnswerLocation; hasWaited: boolean }>;
  /** Returns false, with nothing sent, if another caller was first. */
  send(prompt: Prompt, place: AnswerLocation): Promise<boolean>;
  /** With `wait`, it is never `running`: a turn that outlasts the call's time is thrown as a timeout. */
  collect(place: AnswerLocation, options: { wait: boolean }): Promise<TurnOutcome>;
  /** Reads the proof files that it wrote in a round. Those in `owned` may replace files of the checkout at `root`. */
  proofFiles(round: string, root: string, owned: string[]): Promise<ProofFolder>;
  /** The present conversation, newest first, for a loop that release 0.1 began there. */
  history(options: { wait: boolean }): Promise<History | undefined>;
}

/** Runs a command in the checkout, with no more rights than a reviewer has. */
export type RunConfined = (command: string, options: ConfinedOptions) => Promise<ConfinedResult>;

/**
 * `new` always starts another conversation, as when one is full. `of-work` goes on where the work was last reviewed,
 * which is `earlier`. For new work it starts another, so that no review pays for the history of unrelated work.
 */
export type ConversationChoice = { is: "new" } | { is: "of-work"; earlier?: AnswerLocation };

export interface Prompt {
  text: string;
  /** It goes to the program's built-in reviewer. */
  native?: boolean;
  /** Paths of files. */
  images?: string[];
  /** A folder outside the checkout that the reviewer must be able to read. */
  folder?: string;
  /** The commit that the change starts from, by default HEAD. A secret that it has unchanged is not hidden. */
  start?: string | null;
  /** For a brief: its round, and the files that the reviewer's proof folder is to start with. */
  proofs?: { round: string; files: ProofFile[] };
}

export interface AnswerLocation {
  reviewer: string;
  /** The conversation's id, or the start of it. */
  conversation: string;
  /** Where a person can watch. */
  pane?: PaneRef;
  /** The reviewer's own. */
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
  /** All else that the model said in the turn, oldest first: commentary, and messages before its last command. */
  before: string[];
  /** Whether the prompt reached the model uncut, and the model then took a step of its own before any compaction. */
  gotPrompt: boolean;
  /** What reached the model from its tools, by the same rule. Undefined if there is no way to tell. */
  received?: Received[];
  model?: string;
  tokens?: Tokens;
}

export interface Received {
  /** What the model asked for. */
  command: string;
  output: string;
}

export interface History {
  place: AnswerLocation;
  exchanges: Iterable<{ id: string; message: string; isRunning: boolean; answer?: Answer }>;
}
