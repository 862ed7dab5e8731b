import type { ArgDef } from "citty";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import type { LaunchRequest } from "../pane/index.ts";
import type { Reviewer, RunConfined } from "../reviewer/index.ts";
import type { Voice } from "./wording/voice.ts";

/** Citty's definition of a flag, and how its values are taken. By default, the last one counts. */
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
  /** The arguments that are no flags. */
  words: string[];
  context: Context;
  voice: Voice;
  /** The reviewer for a call that names none. */
  defaultReviewer?: string;
  /** The same call was made before, and cut off. */
  isRepeat?: boolean;
  /** What a test gives in place of the process's stdin. */
  stdin?: string;
  /** What a test gives in place of the real reviewers and of the sandbox that runs proofs. */
  standIns?: {
    reviewer(name: string, launch: LaunchRequest, timeoutMs: number): Reviewer;
    sandbox(root: string): RunConfined;
  };
}

/** What a command prints: the text or the JSON. With a problem, it is what is known in spite of that. */
export interface Result {
  text: string;
  json: object;
  problem?: Problem;
  /** Gives this command's own cure for the problem in place of the usual one. */
  next?(usual: string | undefined): string | undefined;
  /** The text is the word for the exit code, such as `TIMEOUT`. */
  printsOutcome?: boolean;
}

export interface Command<V = AnyValues> {
  description: string;
  /** What may follow the name: at most one word, or a text of any number. */
  operands?: { usage: string; takes: "one" | "text" };
  flags: Flags;
  /** The headings of its help, each with the names of its flags. The flags that none has come last. */
  flagGroups?: Record<string, string[]>;
  /** Each without the program's name. */
  examples: string[];
  /** It waits for a turn, so its JSON says how that ended. */
  waits?: boolean;
  run(call: Call<V>): Promise<Result>;
  /** What it prints, or advises, for a problem. */
  onProblem?(problem: Problem, call: Call<V>): Partial<Result> | undefined;
}

export const PANE_OPERAND = { usage: "[pane]", takes: "one" } as const;

export function command<const F extends Flags>(definition: Command<Values<F>> & { flags: F }): Command {
  const json: Flag = { type: "boolean", description: "Print one JSON object" };
  // Whoever reads the arguments gives each flag a value of its declared type.
  return { ...(definition as Command<unknown>), flags: { ...definition.flags, json } };
}

export function usageError(message: string): Failure {
  return new Failure({ cause: "usage", message });
}
