// Our Codex homes share the user's sign-in through a link. Codex revokes the token behind that link as soon as anybody
// logs in or out in such a home, so signing in always happens somewhere else.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "../base/files.ts";
import type { JsonObject } from "../base/json.ts";
import { quote } from "../base/shell.ts";
import { codexHome, readConfig } from "./config.ts";

export const AUTH_FILE = "auth.json";

/** Finds the file that holds the user's sign-in, if there is one. */
export function signInFile(userHome: string, config: JsonObject, state: string): string | undefined {
  const files = [join(userHome, AUTH_FILE), join(signInHome(state), AUTH_FILE)];
  return (usesKeyring(config) ? files.reverse() : files).find((file) => existsSync(file));
}

/** Whether one of our homes has a sign-in, valid or not. */
export function hasSignIn(home: string): boolean {
  return existsSync(join(home, AUTH_FILE));
}

/** A keyring's entry belongs to the user's own home, so such a user signs in once more, into a file that we keep. */
export function signInCommand(): string {
  const home = quote(signInHome(stateFolder()));
  const inFile = `mkdir -p ${home} && CODEX_HOME=${home} codex login -c cli_auth_credentials_store=file`;
  try {
    return usesKeyring(readConfig(codexHome())) ? inFile : "codex login";
  } catch {
    return "codex login";
  }
}

function signInHome(state: string): string {
  return join(state, "sign-in");
}

function usesKeyring({ cli_auth_credentials_store: store }: JsonObject): boolean {
  return store === "keyring" || store === "auto";
}
