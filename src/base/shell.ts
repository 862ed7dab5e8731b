/** One shell word that stands for exactly this text. */
export function quote(word: string): string {
  return /^[\w%+,./:@-][\w%+,./:=@-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command line of ours, spelled as we were called: the skill's copy is not on PATH. */
export function self(...words: string[]): string {
  return [process.argv0, ...words].map(quote).join(" ");
}

/** A command with a remark, which a shell takes for a comment, so the line still runs as it is printed. */
export function advise(command: string, remark: string): string {
  return `${command}  # ${remark}`;
}
