import { Failure } from "../base/failure.ts";
import type { Command, Parsed } from "./command.ts";

export interface Arguments extends Parsed {
  /** The flags alone, in a form that citty cannot misread. */
  rawArgs: string[];
  help: boolean;
  /** The first mistake. It is handed back, not thrown, so that `--json` and `--help` count wherever they stand. */
  mistake?: Failure;
}

const FLAG = /^--([a-zA-Z][\w-]*)(?:=(.*))?$/s;
const FREE_VALUES = ["TEXT", "PATH", "DIR", "PANE"];

/** Tells flags from words. Citty would accept any flag, and would split the message `- item` into several. */
export function readArguments({ flags, operands = "" }: Command, argv: string[]): Arguments {
  const takesText = operands.includes("…");
  const read: Arguments = { words: [], values: {}, rawArgs: [], help: false };
  const refuse = (message: string): void => {
    read.mistake ??= new Failure("usage", message);
  };
  const isKnown = (argument: string): boolean => Object.hasOwn(flags, FLAG.exec(argument)?.[1] ?? "");

  const rest = [...argv];
  for (let argument = rest.shift(); argument !== undefined; argument = rest.shift()) {
    const [, name = "", attached] = FLAG.exec(argument) ?? [];
    // `--timeout=5 is ignored, why?` is a message, unless the flag's value may have spaces in it.
    const isSentence = takesText && /\s/.test(attached ?? "") && !FREE_VALUES.includes(flags[name]?.valueHint ?? "");
    const flag = isKnown(argument) && !isSentence ? flags[name] : undefined;
    if (argument === "--") read.words.push(...rest.splice(0));
    else if (argument === "--help" || (argument === "-h" && (!takesText || argv.length === 1))) read.help = true;
    else if (!flag) {
      const looksLikeFlag = takesText ? name !== "" && !/\s/.test(argument) : /^-./.test(argument);
      if (looksLikeFlag)
        refuse(`unknown flag ${argument}${takesText ? "; to send it as text, put -- before the message" : ""}`);
      else read.words.push(argument);
    } else if (flag.type === "boolean") {
      if (attached !== undefined) refuse(`--${name} takes no value`);
      read.values[name] = [];
      read.rawArgs.push(`--${name}`);
    } else {
      const value = attached ?? (rest[0] === "--" || isKnown(rest[0] ?? "") ? undefined : rest.shift());
      if (!value) refuse(`--${name} needs a value`);
      else if (flag.type === "enum" && !flag.options?.includes(value)) {
        refuse(`--${name} takes ${flag.options?.join(", ")}, not "${value}"`);
      }
      read.values[name] = [...(read.values[name] ?? []), value ?? ""];
      read.rawArgs.push(`--${name}=${value}`);
    }
  }
  const extra = takesText ? undefined : read.words[operands.split(" ").filter(Boolean).length];
  if (extra !== undefined) refuse(`unexpected argument "${extra}"`);
  return read;
}
