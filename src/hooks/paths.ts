// Which unreviewed paths the hooks pass over, and which they take seriously at any size.

const DOC_PAGES = /^docs?\/.*\.html?$|\.mdx$/i;
const OUR_SKILL = ".claude/skills/codex-pane/";

const SENSITIVE = new Set(
  [
    "auth authn authz authenticate authentication authorize authorization oauth sso saml login jwt csrf",
    "password passwords credential credentials secret secrets token tokens crypto encrypt encryption",
    "security permission permissions acl rbac payment payments billing",
  ].flatMap((words) => words.split(" ")),
);

export function isMinor(path: string): boolean {
  return path.startsWith(OUR_SKILL) || DOC_PAGES.test(path);
}

/** By whole words, in any naming style: `auth`, `userAuth` and `auth_flow`, but not `author`. */
export function isSensitive(path: string): boolean {
  const words = path.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? [];
  return words.some((word) => SENSITIVE.has(word.toLowerCase()));
}
