// What we need to know of the user's Codex configuration.
import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { asObject, asString, isObject, type JsonObject } from "../base/json.ts";

/** The name under which we are registered with Codex, as a server and as a skill. */
export const OUR_NAME = "codex-pane";

/** The home that this process's variables name, if they name one. */
export function chosenHome(): string | undefined {
  return process.env.CODEX_HOME ? resolve(process.env.CODEX_HOME) : undefined;
}

export function codexHome(): string {
  return chosenHome() ?? join(homedir(), ".codex");
}

/** Where an administrator configures Codex for all users. Its settings apply in every home. */
export const SYSTEM_HOME = "/etc/codex";

export function configFile(home: string): string {
  return join(home, "config.toml");
}

/** Reads the `config.toml` of a Codex home. Throws if the file is not TOML. */
export function readConfig(home: string): JsonObject {
  const file = configFile(home);
  return statSync(file, { throwIfNoEntry: false })
    ? asObject(Bun.TOML.parse(new TextDecoder().decode(readFileSync(file))))
    : {};
}

export function mcpServersOf(config: JsonObject): string[] {
  return Object.keys(asObject(config.mcp_servers));
}

/** The provider's name, if it is one that needs no OpenAI sign-in. */
export function customProviderOf(config: JsonObject): string | undefined {
  const provider = asString(config.model_provider) ?? "openai";
  const needsSignIn =
    provider === "openai" || asObject(asObject(config.model_providers)[provider]).requires_openai_auth === true;
  return needsSignIn ? undefined : provider;
}

/** The entries of the user's default permission profile, and of those that it extends, which deny reading. */
export function denialsOf(config: JsonObject): JsonObject {
  const denials: JsonObject = {};
  const isDenial = (access: unknown): boolean => access === "none" || access === "deny";
  const names = new Set([asString(config.default_permissions)]);
  for (const name of names) {
    const profile = asObject(asObject(config.permissions)[name ?? ""]);
    names.add(asString(profile.extends));
    for (const [path, access] of Object.entries(asObject(profile.filesystem))) {
      const beneath = Object.entries(asObject(access)).filter(([, each]) => isDenial(each));
      if (isDenial(access)) denials[path] = access;
      else if (beneath.length > 0) denials[path] = { ...asObject(denials[path]), ...Object.fromEntries(beneath) };
    }
  }
  return denials;
}

/** Finds the checkout's own Codex configuration. If Codex trusted it, it could run commands and widen the sandbox. */
export function projectConfigFolder(root: string): string | undefined {
  const folder = join(root, ".codex");
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? folder : undefined;
}

/** A value as TOML on one line, as `-c` takes it. */
export function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  return `{${Object.entries(value)
    .map(([key, each]) => `${toToml(key)}=${toToml(each)}`)
    .join(",")}}`;
}
