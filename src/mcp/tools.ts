// The commands that are served as tools, and the way between a tool's arguments and a command line.
import type { JsonObject } from "../base/json.ts";
import { shellLine } from "../base/shell.ts";
import { readArguments } from "../cli/arguments.ts";
import type { Command, Flag } from "../cli/command.ts";
import ask from "../cli/commands/ask.ts";
import findings from "../cli/commands/findings.ts";
import gate from "../cli/commands/gate.ts";
import interrupt from "../cli/commands/interrupt.ts";
import report from "../cli/commands/report.ts";
import review from "../cli/commands/review.ts";
import status from "../cli/commands/status.ts";
import { type Voice, withFlags } from "../cli/wording/voice.ts";

export const TOOLS: Map<string, Command> = new Map(
  Object.entries({ review, findings, ask, gate, report, status, interrupt }),
);

/** No tool widens the sandbox, writes a file, or reads the server's own stdin. */
const WITHHELD = ["sandbox", "out", "file", "receipt", "json", "progress"];

/** The argument that stands for a command's words. */
const OPERANDS = new Map<Command, { name: string; description: string; isRequired?: boolean }>([
  [ask, { name: "message", description: "The question", isRequired: true }],
  [findings, { name: "id", description: "A finding to give whole, such as F3, or several with commas" }],
]);

export function inputSchemaOf(command: Command): {
  type: "object";
  properties: Record<string, JsonObject>;
  required?: string[];
  additionalProperties: false;
} {
  const properties = Object.fromEntries(
    flagsOf(command).map(([name, flag]) => [argumentName(name), schemaOf(name, flag)]),
  );
  const operand = OPERANDS.get(command);
  if (!operand) return { type: "object", properties, additionalProperties: false };
  const { name, description, isRequired } = operand;
  return {
    type: "object",
    properties: { [name]: { type: "string", description }, ...properties },
    ...(isRequired && { required: [name] }),
    additionalProperties: false,
  };
}

/** The command line for a tool's arguments, or what is wrong with them. */
export function toArgv(command: Command, args: JsonObject): string[] | { mistake: string } {
  const flags = new Map(flagsOf(command).map(([name, flag]) => [argumentName(name), { name, flag }]));
  const argv: string[] = [];
  const words: string[] = [];
  for (const [argument, value] of Object.entries(args)) {
    const { name, flag } = flags.get(argument) ?? {};
    const values = [value].flat().filter((each) => each !== null && each !== "" && each !== false);
    if (!flag && argument !== OPERANDS.get(command)?.name) return { mistake: `unknown argument "${argument}"` };
    if (values.some((each) => typeof each === "object" || (each === true) !== (flag?.type === "boolean")))
      return { mistake: `"${argument}" has a value of the wrong type` };
    if (!flag) words.push(...values.map(String));
    else argv.push(...values.map((each) => (each === true ? `--${name}` : `--${name}=${each}`)));
  }
  return words.length > 0 ? [...argv, "--", ...words] : argv;
}

/** Words each next step as a tool call. What no tool does is for the user. */
export function toolVoice(tool: string, argv: string[]): Voice {
  const call = (name = "", ...words: string[]): string => {
    const command = TOOLS.get(name);
    if (!command) return `have the user run: ${shellLine([process.execPath, name, ...words])}`;
    const { flags, words: message } = readArguments(command, words);
    const given = flagsOf(command).filter(([flagName, flag]) => {
      const value = flags[flagName];
      return value !== flag.default && value !== false && String(value) !== "";
    });
    const args = Object.fromEntries(given.map(([flagName]) => [argumentName(flagName), flags[flagName]]));
    // With an id to each item, a caller can take one out.
    if (Array.isArray(args.fixed)) args.fixed = args.fixed.flatMap((ids) => (ids.includes("=") ? ids : ids.split(",")));
    const operand = message.length > 0 && OPERANDS.get(command)?.name;
    return `call ${name} with ${JSON.stringify(operand ? { [operand]: message.join(" "), ...args } : args)}`;
  };
  return {
    call,
    again: (...words) =>
      words.length > 0 ? call(tool, ...withFlags(argv, words)) : `call ${tool} again, with the same arguments`,
    hasShell: false,
  };
}

function flagsOf({ flags }: Command): [string, Flag][] {
  return Object.entries(flags).filter(([name]) => !WITHHELD.includes(name));
}

/** In the style of the JSON keys: `non-goals` is `nonGoals`. */
function argumentName(flag: string): string {
  return flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

function schemaOf(name: string, { type, takes, valueHint, description, ...flag }: Flag): JsonObject {
  const described = { description: valueHint?.includes("=") ? `${description}, each as ${valueHint}` : description };
  if (type === "boolean") return { type, ...described };
  if (takes === "list") return { type: "array", items: { type: "string" }, ...described };
  if (name === "timeout") return { type: "number", description: "How many seconds to wait" };
  return { type: "string", ...("options" in flag && { enum: flag.options }), ...described };
}
