import { quote } from "../../base/shell.ts";

/** Puts a call of ours into the form in which the caller would make it. The words are those of a command line. */
export type Speech = (...words: string[]) => string;

/** A command line, spelt as we were called: the skill's copy is not on PATH. */
export const commandLine: Speech = (...words) => [process.argv0, ...words].map(quote).join(" ");

/** A command with a remark, which a shell takes for a comment, so the line still runs as it is printed. */
export function withComment(command: string, remark: string): string {
  return `${command}  # ${remark}`;
}
