/** One tmux command, as its arguments. Tmux runs a list of them with nothing in between. */
export type TmuxCommand = string[];

/** For tmux's own argument vector, where a final `;` ends the command unless it is escaped. */
export function toArguments(commands: TmuxCommand[]): string[] {
  return commands.flatMap((command) => [";", ...command.map((word) => word.replace(/;$/, "\\;"))]).slice(1);
}

/** For commands nested in another, which tmux parses from a string. */
export function toScript(commands: TmuxCommand[]): string {
  return commands.map((command) => command.map(quoteWord).join(" ")).join(" ; ");
}

/** Text that stays itself where tmux expands formats. A run of `#` before `[` is a style, which tmux leaves alone. */
export function literal(text: string): string {
  return text.replace(/#+\[|[#,}]/g, (match) => (match.endsWith("[") ? match : `#${match}`));
}

function quoteWord(word: string): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${word.replace(/["$\\~]/g, "\\$&").replace(/[^ -\u{10ffff}]/gu, octal)}"`;
}
