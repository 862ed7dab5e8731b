import { readFileSync, writeSync } from "node:fs";
import { isatty } from "node:tty";
import { shellLine } from "../../base/shell.ts";
import { runInCopy } from "../../sandbox/way-in.ts";
import { command, usageError } from "../command.ts";

export default command({
  description: "Run a shell command in a fresh, writable copy of the checkout (for the reviewer and proofs)",
  operands: { usage: "[COMMAND]", takes: "text" },
  flags: { announce: { type: "string", description: "A line to print once the copy is made" } },
  examples: ["in-copy -- 'npm test'", "in-copy < probe.sh"],
  async run({ flags, words }) {
    const script = scriptFrom(words);
    if (script.trim() === "") throw usageError("in-copy takes a command, as one quoted argument or on stdin");
    const code = await runInCopy(script, () => flags.announce && writeSync(1, `${flags.announce}\n`));
    // Exit here, so that the caller sees only the shell command's own output and exit code.
    process.exit(code);
  },
});

/** Returns the script to run. A single argument is a shell script, and several are a program and its arguments. */
function scriptFrom(words: string[]): string {
  if (words.length > 1) return shellLine(words);
  return words[0] ?? (isatty(0) ? "" : readFileSync(0, "utf8"));
}
