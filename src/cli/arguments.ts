// Parses a command's arguments. We do not use citty's parser, because it accepts unknown flags and would split a
// message such as `- item` into several flags.
import type { AnyValues, Command, Flag, Flags } from "./command.ts";

export interface Arguments {
  flags: AnyValues;
  words: string[];
  help: boolean;
  /**
   * The first usage error. It is returned rather than thrown, so that `--json` and `--help` take effect wherever they
   * appear on the command line.
   */
  mistake?: string;
}

const FLAG = /^--([a-zA-Z][\w-]*)(?:=(.*))?$/s;

export function readArguments({ flags, operands }: Pick<Command, "flags" | "operands">, argv: string[]): Arguments {
  const takesText = operands?.takes === "text";
  const given = new Map<string, string[]>();
  const words: string[] = [];
  const mistakes: string[] = [];
  let help = false;
  const flagOf = (argument = ""): Flag | undefined => {
    const [, name = "", attached = ""] = FLAG.exec(argument) ?? [];
    const flag = Object.hasOwn(flags, name) ? flags[name] : undefined;
    // `--timeout=5 is ignored, why?` is a message, unless the flag's value may have spaces in it.
    return takesText && /\s/.test(attached) && !flag?.takes ? undefined : flag;
  };

  const rest = [...argv];
  for (let argument = rest.shift(); argument !== undefined; argument = rest.shift()) {
    const [, name = "", attached] = FLAG.exec(argument) ?? [];
    const flag = flagOf(argument);
    if (argument === "--") words.push(...rest.splice(0));
    else if (argument === "--help" || (argument === "-h" && (!takesText || argv.length === 1))) help = true;
    else if (flag) {
      const hasNext = flag.type !== "boolean" && rest[0] !== "--" && !flagOf(rest[0]);
      const value = attached ?? (hasNext ? rest.shift() : undefined);
      mistakes.push(...checkValue(name, flag, value));
      given.set(name, [...(given.get(name) ?? []), value ?? ""]);
    } else if (takesText ? name !== "" && !/\s/.test(argument) : /^-./.test(argument)) {
      mistakes.push(`unknown flag ${argument}${takesText ? "; to send it as text, put -- before the message" : ""}`);
    } else words.push(argument);
  }
  const extra = takesText ? undefined : words[operands ? 1 : 0];
  if (extra !== undefined) mistakes.push(`unexpected argument "${extra}"`);
  return { flags: valuesOf(flags, given), words, help, mistake: mistakes[0] };
}

function checkValue(name: string, flag: Flag, value: string | undefined): string[] {
  if (flag.type === "boolean") return value === undefined ? [] : [`--${name} takes no value`];
  if (!value) return [`--${name} needs a value`];
  const isAllowed = flag.type !== "enum" || flag.options?.includes(value);
  return isAllowed ? [] : [`--${name} takes ${flag.options?.join(", ")}, not "${value}"`];
}

function valuesOf(flags: Flags, given: Map<string, string[]>): AnyValues {
  const valueFor = (name: string, flag: Flag): AnyValues[string] => {
    const values = given.get(name);
    if (flag.type === "boolean") return values !== undefined;
    if (flag.takes === "list") return values ?? [];
    return (flag.takes === "text" ? values?.join("\n") : values?.at(-1)) ?? flag.default;
  };
  return Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, valueFor(name, flag)]));
}
