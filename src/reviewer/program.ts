// All that the commands need from a reviewer. A round needs only `Reviewer`, which `forRounds` gives.
import type { Check } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import type { Message } from "../codex/input.ts";
import type { LaunchRequest, PaneStatus, Reply, Target } from "../pane/index.ts";
import type { Reviewer } from "./reviewer.ts";

export interface ReviewerProgram {
  forRounds(context: Context, launch: LaunchRequest, timeoutMs: number): Reviewer;
  /** `source` says where the reply was read. */
  ask(context: Context, question: Question): Promise<Reply & { source: string }>;
  status(context: Context, target: Target): Promise<PaneStatus>;
  /** `interrupted` is false if there was no turn. */
  interrupt(context: Context, target: Target): Promise<{ pane: string | null; interrupted: boolean }>;
  /** What `cleanup` would close. Nothing is changed. */
  findOpen(context: Context, target: Target): Promise<OpenConversation | undefined>;
  /** Takes the steps of a review, short of a model's turn. With `hasGit` false, those that need git are left out. */
  probe(context: Context, launch: LaunchRequest, options: { hasGit: boolean }): Promise<Check[]>;
}

export interface Question {
  /** A folder of the checkout, by default the current one. */
  repo?: string;
  launch: Omit<LaunchRequest, "root">;
  message: Message;
  timeoutMs: number;
  /** An earlier call with this message was cut off. */
  isRepeat?: boolean;
}

export interface OpenConversation {
  repo: string;
  pane?: string;
  /** What `--resume` takes to bring it back. */
  thread(): string | undefined;
  /** Throws during a turn. `cleanup --if-idle` calls it for every reviewer before it closes any. */
  requireIdle?(): void;
  close(options: { ifIdle: boolean }): Promise<void>;
}
