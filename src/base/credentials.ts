// Recognises credentials by their text. `secrets.ts` recognises secret files by their names.

/** The `user:password@` or `token@` of a URL. In an SSH address that part is only an account's name. */
const URL_CREDENTIAL = /(?<!ssh)(:\/\/)[^\s/@"']+@/gi;

const CREDENTIAL_SHAPES = [
  /(token|secret|passw(or)?d|passphrase|_auth|authorization|extraheader|api[-_]?key)\w*["']?\s*[=:>]\s*\S/i,
  /\b(gh[pousr]_|github_pat_|glpat-|npm_(?!config)|sk-|xox[abp]-)[\w-]{16}/,
  /(^|[\s=])[^\s/:@]+:[^\s/@]+@\w/,
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
];

export function holdsCredential(text: string): boolean {
  return withoutUrlCredentials(text) !== text || CREDENTIAL_SHAPES.some((shape) => shape.test(text));
}

export function withoutUrlCredentials(text: string): string {
  return text.replace(URL_CREDENTIAL, "$1");
}
