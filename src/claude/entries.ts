// Our entries in Claude Code's settings. Each is known by its command, which ends in our executable.
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import type { JsonSettings, Path } from "./settings.ts";

export const SERVER_NAME = "codex-pane";
export type HookEvent = "PostToolUse" | "Stop";

const HOOK_COMMAND = /skills\/codex-pane\/scripts\/codex-pane['"]? hook$/;
const SERVER_COMMAND = /skills\/codex-pane\/scripts\/codex-pane( mcp|$)/;
/** Claude also edits through its shell. */
const EDITING_TOOLS = "Edit|Write|MultiEdit|NotebookEdit|Bash";
/** What a loop takes. `answer` and `delegate` are not among them. */
const LOOP_COMMANDS = [
  "review",
  "findings",
  "gate",
  "report",
  "ask",
  "wait",
  "reply",
  "status",
  "interrupt",
  "cleanup",
];

export function hookEntry(event: HookEvent, command: string): JsonObject {
  const hooks = [{ type: "command", command, timeout: 10 }];
  return event === "Stop" ? { hooks } : { matcher: EDITING_TOOLS, hooks };
}

/** Where our handler is: the whole entry, unless the user has added handlers of their own to it. */
export function findHook(settings: JsonSettings, event: HookEvent): Path | undefined {
  for (const [index, entry] of asArray(settings.get(["hooks", event])).entries()) {
    const handlers = asArray(asObject(entry).hooks);
    const ours = handlers.findIndex((handler) => HOOK_COMMAND.test(asString(asObject(handler).command) ?? ""));
    if (ours >= 0) return handlers.length === 1 ? ["hooks", event, index] : ["hooks", event, index, "hooks", ours];
  }
  return undefined;
}

/** Adds the hook, or brings an entry of release 0.1 up to date. */
export function addHook(settings: JsonSettings, event: HookEvent, command: string): void {
  const found = findHook(settings, event);
  const isOutdated = found && settings.get([...found, "matcher"]) === EDITING_TOOLS.replace("|Bash", "");
  if (found && !isOutdated) return;
  settings.add(["hooks", event], hookEntry(event, command));
  if (found) settings.remove(found, []);
}

/** An `ask` rule prevails over an `allow` rule, so these flags still take the user's word. */
export function permissionRules(
  skill: string,
  executable: string,
  withServer: boolean,
): Record<"allow" | "ask", string[]> {
  return {
    allow: [
      "Skill(codex-pane)",
      `Read(/${skill}/**)`,
      ...LOOP_COMMANDS.map((command) => `Bash(${executable} ${command} *)`),
      ...(withServer ? [`mcp__${SERVER_NAME}`] : []),
    ],
    ask: [`Bash(${executable} answer *)`, `Bash(${executable} *--sandbox*)`, `Bash(${executable} *--out*)`],
  };
}

export function hasServer(settings: JsonSettings): boolean {
  const { command, args } = asObject(settings.get(["mcpServers", SERVER_NAME]));
  const words = [command, ...asArray(args)].join(" ");
  return SERVER_COMMAND.test(words);
}
