import type { ArgDef } from "citty";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import type { LaunchRequest } from "../pane/index.ts";
import type { Reviewer, RunConfined } from "../reviewer/index.ts";
import type { Voice } from "./wording/voice.ts";

/** Extends citty's definition of a flag with how repeated values combine. By default, the last value wins. */
export type Flag = ArgDef & {
  /** `list` keeps every value, and `text` joins them as lines. The value of `text` or `path` may have spaces. */
  takes?: "list" | "text" | "path";
};
export type Flags = Record<string, Flag>;

type ValueOf<F extends Flag> = F extends { type: "boolean" }
  ? boolean
  : F extends { takes: "list" }
    ? string[]
    : F extends { default: string }
      ? string
      : string | undefined;
export type Values<F extends Flags> = { [Name in keyof F]: ValueOf<F[Name]> };
export type AnyValues = Record<string, boolean | string | string[] | undefined>;

export interface Call<V = AnyValues> {
  flags: V;
  /** The positional arguments. */
  words: string[];
  context: Context;
  voice: Voice;
  /** The reviewer to use when the call does not name one. */
  defaultReviewer?: string;
  /** True if the same call was made earlier and was cut off before it finished. */
  isRepeat?: boolean;
  /** Tests pass this text in place of the process's stdin. */
  stdin?: string;
  /** Tests pass these in place of the real reviewers and the sandbox that runs proofs. */
  standIns?: {
    reviewer(name: string, launch: LaunchRequest, timeoutMs: number): Reviewer;
    sandbox(root: string): RunConfined;
  };
}

/** A command's output, as text and as JSON. If `problem` is set, they hold what is known despite the problem. */
export interface Result {
  text: string;
  json: object;
  problem?: Problem;
  /** Returns this command's own advice for the problem, which replaces the usual advice. */
  next?(usual: string | undefined): string | undefined;
  /** If true, the command prints the word for its exit code, such as `TIMEOUT`, in place of `text`. */
  printsOutcome?: boolean;
}

export interface Command<V = AnyValues> {
  description: string;
  /** The positional arguments that the command accepts: at most one word, or a text of any number of words. */
  operands?: { usage: string; takes: "one" | "text" };
  flags: Flags;
  /** Maps each heading in the help to the names of its flags. Flags that are in no group are listed last. */
  flagGroups?: Record<string, string[]>;
  /** Example command lines, written without the program's name. */
  examples: string[];
  /** True if the command waits for a turn, in which case its JSON says how the turn ended. */
  waits?: boolean;
  run(call: Call<V>): Promise<Result>;
  /** Returns the output or advice that this command gives for a problem, overriding the usual result. */
  onProblem?(problem: Problem, call: Call<V>): Partial<Result> | undefined;
}

export const PANE_OPERAND = { usage: "[pane]", takes: "one" } as const;

export function command<const F extends Flags>(definition: Command<Values<F>> & { flags: F }): Command {
  const json: Flag = { type: "boolean", description: "Print one JSON object" };
  // The cast is safe because the code that parses the arguments gives each flag a value of its declared type.
  return { ...(definition as Command<unknown>), flags: { ...definition.flags, json } };
}

export function usageError(message: string): Failure {
  return new Failure({ cause: "usage", message });
}
