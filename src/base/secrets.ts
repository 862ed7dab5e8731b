// Which files are secrets. It goes by the name alone, since we do not open them either.
import { SOURCE_ENDINGS } from "./source.ts";

const KEY_ENDINGS = ["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfvars", "tfstate"];
const DOTFILES = [".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials"];
const SSH_KEYS = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const STORES = ["credentials", "secret", "secrets"];
const DATA_ENDINGS = ["json", "yml", "yaml", "toml", "ini", "txt"];
const SAMPLE_ENDINGS = ["example", "sample", "template", "dist"];

export function looksSecret(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const [, stem = name, ending = ""] = /^(.*)\.([^.]+)$/s.exec(name) ?? [];
  if (SAMPLE_ENDINGS.includes(ending) || SOURCE_ENDINGS.includes(ending)) return false;
  const isKey = SSH_KEYS.some((key) => name === key || (name.startsWith(`${key}_`) && ending === ""));
  const store = (DATA_ENDINGS.includes(ending) ? stem : name).replace(/^\./, "");
  const isStore = STORES.includes(store) || /^service[-_]account[^.]*$/.test(store);
  return name.startsWith(".env.") || KEY_ENDINGS.includes(ending) || DOTFILES.includes(name) || isKey || isStore;
}
