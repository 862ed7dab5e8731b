/** One shell word that stands for exactly this text. */
export function quote(word: string): string {
  return /^[\w%+,./:@-][\w%+,./:=@-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command line of ours, spelled as we were called: the skill's copy is not on PATH. */
export function self(...words: string[]): string {
  return [process.argv0, ...words].map(quote).join(" ");
}
