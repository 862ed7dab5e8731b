// Which files are secrets: one rule for a review's scope, for Codex and for Claude. It goes by the path, in any letter case.
import { SOURCE_ENDINGS } from "./source.ts";

const KEY_ENDINGS = ["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfvars", "tfstate"];
const DOTFILES = [".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"];
const SSH_KEYS = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const STORES = ["credentials", "secret", "secrets"];
const DATA_ENDINGS = ["json", "yml", "yaml", "toml", "ini", "txt"];
const SAMPLE_ENDINGS = ["example", "sample", "template", "dist"];
/** A program may import such a file, so a sandbox must let it be read. */
const ENV_MODULE_ENDINGS = ["ts", "js", "mjs", "py"];
/** What a file in a folder such as `secrets/` ends in, if it holds data and not code. */
const STORED_ENDINGS = [
  ...DATA_ENDINGS,
  ..."conf cfg config cnf properties xml plist csv db sqlite dat bin bak old enc gpg asc age crt cer der".split(" "),
  ..."secret token pass password pwd dev local prod production staging".split(" "),
];

const SSH_KEY = new RegExp(`^(${SSH_KEYS.join("|")})([-_.]|$)`);
const CI_WORKFLOW = /(^|\/)\.(github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$/;
/** Files that say how a package is built, though they end as data does. */
const BUILD_FILE =
  /^((make|docker|container|gem|rake|just)file|build|license|readme|(package|composer|deno|project|[jt]sconfig.*)\.json|(cargo|pyproject)\.toml|(cmakelists|requirements.*)\.txt|pom\.xml|setup\.cfg|action\.ya?ml)$/;

/** Every secret's name matches, unless its folder makes it one. It spares a search the whole rule for most files. */
export const SUSPECT_NAME = new RegExp(`^\\.|^id_|^service|^secret|^credentials|\\.(${KEY_ENDINGS.join("|")})$`, "i");

/**
 * `path` is from the checkout's root. `isScript` says whether the file starts with `#!`, and is asked only about a name
 * with no ending.
 */
export function looksSecret(path: string, isScript: () => boolean = () => false): boolean {
  const lowered = path.toLowerCase();
  const folders = lowered.split("/");
  const name = folders.pop() ?? "";
  if (CI_WORKFLOW.test(lowered)) return false;
  if (STORES.includes(name)) return !isScript();
  if (isSecretName(name)) return true;
  if (!folders.some(isSecretFolder) || BUILD_FILE.test(name)) return false;
  return name.includes(".") ? STORED_ENDINGS.includes(endingOf(name)) : !isScript();
}

/** Whether the name is that of a file of personal settings, which counts as a secret if git ignores it. */
export function isLocalSettings(name: string): boolean {
  return /\.local(\.|$)/i.test(name);
}

/** Whether a folder of this name makes secrets of the data in it. */
export function isSecretFolder(name: string): boolean {
  return /^\.?(secrets?|credentials|service[-_]account)$|^\.env(\.|$)/i.test(name);
}

function isSecretName(name: string): boolean {
  if (name.startsWith(".env.")) return ![...SAMPLE_ENDINGS, ...ENV_MODULE_ENDINGS].includes(name.slice(".env.".length));
  const ending = endingOf(name);
  if (SAMPLE_ENDINGS.includes(ending) || SOURCE_ENDINGS.includes(ending)) return false;
  if (KEY_ENDINGS.includes(ending) || DOTFILES.includes(name)) return true;
  if (SSH_KEY.test(name)) return ending !== "pub";
  const isData = DATA_ENDINGS.includes(ending);
  const stem = (isData ? name.slice(0, -ending.length - 1) : name).replace(/^\./, "");
  return STORES.includes(stem) || (/^service[-_]account/.test(stem) && (isData || !stem.includes(".")));
}

function endingOf(name: string): string {
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1) : "";
}

/** Where keys and tokens usually are, from the home folder. */
export const HOME_SECRETS: string[] = [
  ".ssh .gnupg .aws .azure .kube .config/gcloud .config/gh .config/git/credentials .docker/config.json",
  ".netrc .npmrc .pypirc .pgpass .git-credentials .cargo/credentials.toml .password-store",
  ".claude/.credentials.json .claude.json .codex/auth.json Library/Keychains",
].flatMap((paths) => paths.split(" "));

/** Whether a file's first bytes mark it as a script. */
export function startsScript(start: Buffer | undefined): boolean {
  return start?.toString("latin1", 0, 2) === "#!";
}
