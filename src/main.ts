import { runCommand } from "citty";
import { asFailure, Failure, ProblemError } from "./base/failure.ts";
import { toJson } from "./base/json.ts";
import { log, print, report } from "./base/output.ts";
import { endProgress, printEveryStep } from "./base/progress.ts";
import { self } from "./base/shell.ts";
import { VERSION } from "./base/version.ts";
import { failureOf } from "./cli/wording/problems.ts";
import { readArguments } from "./commands/arguments.ts";
import type { Command, Result } from "./commands/command.ts";
import { commandHelp, overview } from "./commands/help.ts";
import { COMMANDS } from "./commands/index.ts";

await main(process.argv.slice(2));

async function main([name = "", ...argv]: string[]): Promise<void> {
  let command: Command | undefined;
  let json = name === "--json" || argv.includes("--json");
  try {
    if (name === "--version" || name === "-V") return print(VERSION);
    if (name === "help" && argv[0]) return main([argv[0], "--help"]);
    if (["--help", "-h", "help"].includes(name)) return print(await overview());

    command = await load(name);
    const { help, mistake, rawArgs, ...parsed } = readArguments(command, argv);
    json = "json" in parsed.values;
    if (help) return print(commandHelp(name, command));
    if (mistake) throw mistake;
    if ("progress" in parsed.values) printEveryStep();

    const { result } = await runCommand(command.citty, { rawArgs, data: parsed }).finally(endProgress);
    print(json ? toJson((result as Result).json) : (result as Result).text);
  } catch (error) {
    const failure = error instanceof ProblemError ? failureOf(error.problem) : asFailure(error);
    if (failure !== error && error instanceof Error) log.debug(error.stack);
    command?.onFailure?.(failure);
    fail(failure, json);
  }
}

async function load(name: string): Promise<Command> {
  const module = await COMMANDS.get(name)?.();
  if (module) return module.default;
  throw new Failure("usage", `${name ? `unknown command "${name}"` : "a command is needed"}; see ${self("--help")}`);
}

function fail(failure: Failure, json: boolean): void {
  const { code, retryable, next, facts } = failure;
  const message = [failure.message, failure.quote].filter(Boolean).join("\n");
  print(json ? toJson({ ...facts, error: { code, message, retryable, next } }) : failure.text);
  report(failure);
  // Calling process.exit would cut off output that a slow pipe has not taken yet.
  process.exitCode = failure.exitCode;
}
