// Which files are secrets. It goes by the name alone, since we do not open them either.
import { SOURCE_ENDINGS } from "./source.ts";

const KEY_ENDINGS = ["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfvars", "tfstate"];
const DOTFILES = [".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"];
const SSH_KEYS = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const STORES = ["credentials", "secret", "secrets"];
const DATA_ENDINGS = ["json", "yml", "yaml", "toml", "ini", "txt"];
const SAMPLE_ENDINGS = ["example", "sample", "template", "dist"];
/** A program may import such a file, so a sandbox must let it be read. */
const ENV_MODULE_ENDINGS = ["ts", "js", "mjs", "py"];

export function looksSecret(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const [, stem = name, ending = ""] = /^(.*)\.([^.]+)$/s.exec(name) ?? [];
  if (SAMPLE_ENDINGS.includes(ending) || SOURCE_ENDINGS.includes(ending)) return false;
  const isKey = SSH_KEYS.some((key) => name === key || (name.startsWith(`${key}_`) && ending === ""));
  const store = (DATA_ENDINGS.includes(ending) ? stem : name).replace(/^\./, "");
  const isStore = STORES.includes(store) || /^service[-_]account[^.]*$/.test(store);
  return name.startsWith(".env.") || KEY_ENDINGS.includes(ending) || DOTFILES.includes(name) || isKey || isStore;
}

/** Where keys and tokens usually are, from the home folder. */
export const HOME_SECRETS: string[] = [
  ".ssh .gnupg .aws .azure .kube .config/gcloud .config/gh .config/git/credentials .docker/config.json",
  ".netrc .npmrc .pypirc .pgpass .git-credentials .cargo/credentials.toml .password-store",
  ".claude/.credentials.json .claude.json .codex/auth.json Library/Keychains",
].flatMap((paths) => paths.split(" "));

/** The files of `looksSecret`, as nearly as globs can say it, as patterns of a name, for a sandbox to deny. */
export function secretGlobs(): string[] {
  const stores = [...STORES, "service-account", "service_account"].flatMap((name) => [name, `.${name}`]);
  return [
    ...globsExcept(".env.", [...SAMPLE_ENDINGS, ...ENV_MODULE_ENDINGS]),
    ...KEY_ENDINGS.map((ending) => `*.${ending}`),
    ...DOTFILES,
    ...SSH_KEYS.flatMap((key) => [key, `${key}_*[!b]`]),
    ...stores.flatMap((name) => [name, ...DATA_ENDINGS.map((ending) => `${name}.${ending}`)]),
    "service[-_]account*.json",
  ];
}

/** Globs have no "but not", so each way of parting from all the endings gets a pattern of its own. */
function globsExcept(prefix: string, endings: string[]): string[] {
  const letters = [...new Set(endings.flatMap((ending) => ending[0] ?? []))];
  const own = [letters.length > 0 ? `${prefix}[!${letters.join("")}]*` : `${prefix}?*`];
  if (!endings.includes("")) own.push(prefix);
  const deeper = letters.flatMap((letter) => {
    const rests = endings.filter((ending) => ending.startsWith(letter)).map((ending) => ending.slice(1));
    return globsExcept(prefix + letter, rests);
  });
  return [...own, ...deeper];
}
