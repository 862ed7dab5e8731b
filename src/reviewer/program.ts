// Defines what the commands need from a reviewer. A round needs only the `Reviewer` that `forRounds` returns.
import type { Check } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import type { Message } from "../codex/input.ts";
import type { LaunchRequest, PaneStatus, Reply, Target } from "../pane/index.ts";
import type { Reviewer } from "./reviewer.ts";

export interface ReviewerProgram {
  forRounds(context: Context, launch: LaunchRequest, timeoutMs: number): Reviewer;
  /** Asks one question and returns the reply. `source` says where the reply was read from. */
  ask(context: Context, question: Question): Promise<Reply & { source: string }>;
  status(context: Context, target: Target): Promise<PaneStatus>;
  /** Interrupts the running turn. `interrupted` is false if no turn was running. */
  interrupt(context: Context, target: Target): Promise<{ pane: string | null; interrupted: boolean }>;
  /** Finds the conversation that `cleanup` would close, without changing anything. */
  findOpen(context: Context, target: Target): Promise<OpenConversation | undefined>;
  /** Tries the steps of a review, except the model's turn. If `hasGit` is false, skips the steps that need git. */
  probe(context: Context, launch: LaunchRequest, options: { hasGit: boolean }): Promise<Check[]>;
}

export interface Question {
  /** A folder of the checkout, by default the current one. */
  repo?: string;
  launch: Omit<LaunchRequest, "root">;
  message: Message;
  timeoutMs: number;
  /** Whether an earlier call with this message was cut off. */
  isRepeat?: boolean;
}

export interface OpenConversation {
  repo: string;
  pane?: string;
  /** Returns the id that `--resume` takes to bring the conversation back. */
  thread(): string | undefined;
  /** Throws if a turn is running. `cleanup --if-idle` calls this for every reviewer before it closes any of them. */
  requireIdle?(): void;
  close(options: { ifIdle: boolean }): Promise<void>;
}
