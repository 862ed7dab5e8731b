import { type ArgsDef, type CommandDef, defineCommand, type ParsedArgs } from "citty";
import type { Failure } from "../base/failure.ts";

/** What a command prints: one or the other. */
export interface Result {
  text: string;
  json: object;
}

/** What citty's parser cannot give: the arguments that are no flags, and every value of a repeated flag. */
export interface Parsed {
  words: string[];
  values: Record<string, string[]>;
}

export interface Definition<Flags extends ArgsDef> {
  description: string;
  /** What follows the name, as in `<pane> <message…>`. With `…` it takes any number of words, else one for each. */
  operands?: string;
  flags: Flags;
  /** Each without the program's name. */
  examples: string[];
  run(flags: ParsedArgs<Flags>, parsed: Parsed): Promise<Result>;
  /** Adds what the command prints even when it fails. */
  onFailure?(failure: Failure): void;
}

export interface Command extends Omit<Definition<ArgsDef>, "run"> {
  citty: CommandDef;
}

const COMMON = { json: { type: "boolean", description: "Print one JSON object" } } as const;

export function command<const Flags extends ArgsDef>({ run, ...definition }: Definition<Flags>): Command {
  const flags: ArgsDef = { ...definition.flags, ...COMMON };
  const citty = defineCommand({
    meta: { description: definition.description },
    args: flags,
    run: ({ args, data }) => run(args as ParsedArgs<Flags>, data),
  });
  return { ...definition, flags, citty };
}
