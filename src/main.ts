import { toJson } from "./base/json.ts";
import { VERSION } from "./base/version.ts";
import { readArguments } from "./cli/arguments.ts";
import { COMMANDS } from "./cli/commands/index.ts";
import { type CommandOutcome, execute, failedOutcome, newContext } from "./cli/execute.ts";
import { log, print, terminalReporter } from "./cli/terminal.ts";
import { shellVoice } from "./cli/wording/voice.ts";

await main(process.argv.slice(2));

async function main(argv: string[]): Promise<void> {
  const [name = "", ...rest] = argv;
  if (name === "--version" || name === "-V") return print(VERSION);
  if (name === "help" && rest[0]) return main([rest[0], "--help"]);
  if (["--help", "-h", "help"].includes(name)) return print(await (await import("./cli/help.ts")).overview());

  const voice = shellVoice(argv);
  const command = (await COMMANDS.get(name)?.())?.default;
  if (!command) {
    const message = `${name ? `unknown command "${name}"` : "a command is needed"}; see ${voice.call("--help")}`;
    return finish(failedOutcome({ cause: "usage", message }, voice), argv.includes("--json"));
  }
  const { flags, words, help, mistake } = readArguments(command, rest);
  if (help) return print((await import("./cli/help.ts")).commandHelp(name, command));
  if (mistake) return finish(failedOutcome({ cause: "usage", message: mistake }, voice), flags.json === true);

  const run = async (): Promise<CommandOutcome> => {
    using report = terminalReporter({ linePerStep: flags.progress === true });
    return await execute(command, { flags, words, context: newContext(report), voice });
  };
  finish(await run(), flags.json === true);
}

function finish({ exitCode, text, json, error }: CommandOutcome, asJson: boolean): void {
  print(asJson ? toJson(json) : text);
  if (error) log.error(error);
  // Calling process.exit would cut off output that a slow pipe has not taken yet.
  process.exitCode = exitCode;
}
