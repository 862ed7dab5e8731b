// Our one entry in Claude Code's settings.json. Everything else in the file, and its layout, is the user's.
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Failure, messageOf } from "../base/failure.ts";
import { readText, writeAtomically } from "../base/files.ts";
import { asArray, asObject, asString, isObject, type JsonObject } from "../base/json.ts";

const OUR_COMMAND = /skills\/codex-pane\/scripts\/codex-pane['"]? hook$/;

export interface Settings {
  /** The file itself, behind any symlink. */
  path: string;
  /** Undefined if there is no file. */
  text?: string;
  value: JsonObject;
}

export function hookEntry(command: string): JsonObject {
  return { matcher: "Edit|Write|MultiEdit|NotebookEdit", hooks: [{ type: "command", command, timeout: 10 }] };
}

export async function readSettings(file: string): Promise<Settings> {
  const path = behindLinks(file);
  const text = existsSync(path) ? await readText(path) : undefined;
  try {
    const value: unknown = text?.trim() ? JSON.parse(text) : {};
    if (!isObject(value)) throw new Error("it is not a JSON object");
    if (!isObject(value.hooks ?? {})) throw new Error('"hooks" is not an object');
    if (!Array.isArray(asObject(value.hooks).PostToolUse ?? [])) throw new Error('"hooks.PostToolUse" is not a list');
    return { path, text, value };
  } catch (error) {
    throw new Failure("environment", `Cannot parse ${file}, so nothing was changed.`, {
      quote: messageOf(error),
      next: "mend the file, and run this again",
    });
  }
}

export function writeSettings({ path, text = "\n", value }: Settings): void {
  const json = JSON.stringify(value, null, /^[ \t]+/m.exec(text)?.[0] ?? 2) + (text.endsWith("\n") ? "\n" : "");
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  writeAtomically(path, text.includes("\r\n") ? json.replaceAll("\n", "\r\n") : json, mode);
}

export function hasHook({ value }: Settings): boolean {
  return entriesOf(value).some((entry) => handlersOf(entry).some(isOurs));
}

/** Adds the hook, and returns what had to be created for it. */
export function addHook({ text, value }: Settings, command: string): string[] {
  const hooks = asObject(value.hooks);
  const absent = { file: text === undefined, hooks: !value.hooks, PostToolUse: !hooks.PostToolUse };
  value.hooks = { ...hooks, PostToolUse: [...entriesOf(value), hookEntry(command)] };
  return Object.entries(absent).flatMap(([name, isAbsent]) => (isAbsent ? [name] : []));
}

/** Removes the hook, and of what was created for it whatever is then empty. */
export function removeHook({ value }: Settings, created: string[]): void {
  const hooks = asObject(value.hooks);
  const entries = entriesOf(value).flatMap((entry) => {
    const others = handlersOf(entry).filter((handler) => !isOurs(handler));
    if (others.length === handlersOf(entry).length) return [entry];
    return others.length > 0 ? [{ ...asObject(entry), hooks: others }] : [];
  });
  hooks.PostToolUse = entries;
  if (entries.length === 0 && created.includes("PostToolUse")) delete hooks.PostToolUse;
  if (Object.keys(hooks).length === 0 && created.includes("hooks")) delete value.hooks;
}

const entriesOf = (settings: JsonObject): unknown[] => asArray(asObject(settings.hooks).PostToolUse);
const handlersOf = (entry: unknown): unknown[] => asArray(asObject(entry).hooks);
const isOurs = (handler: unknown): boolean => OUR_COMMAND.test(asString(asObject(handler).command) ?? "");

/** A link whose target does not exist yet is followed too. */
function behindLinks(file: string): string {
  if (existsSync(file)) return realpathSync(file);
  return lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()
    ? resolve(dirname(file), readlinkSync(file))
    : file;
}
