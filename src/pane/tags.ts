// What the pane tags hold. Panes outlive releases, so a field here may be added but never changed.
import { asObject, parseJson } from "../base/json.ts";
import type { Message } from "../codex/input.ts";
import type { Settings } from "../codex/launch.ts";

/** The values that `codex-pane.sh` uses, so that each tool finds and cleans up the other's panes. */
export const ROLE = "codex";
export const LAUNCHED_BY = "codex-pane.sh";

const FORMAT = 1;

/** `@cwc_launch`: how we started the pane's Codex. The script's panes have none. */
export interface Launch extends Settings {
  at: number;
  repo: string;
  /** What was asked for by flag. It outlasts a relaunch, while the defaults are read anew. */
  chosen: { model?: string; effort?: string };
}

/** `@cwc_turn`: what identifies the turn that we sent last. */
export interface Sent {
  at: number;
  pid: number;
  kind: Message["kind"];
  hash: string;
  sketch: string;
  /** How a text begins, to know it on the screen. */
  opening?: string;
  /** Our `@cwc_baseline`. If the pane has another, the script has sent since. */
  baseline: string;
  thread?: string;
  /** The log and its size before the message. A thread has no log before its first. */
  file?: string;
  offset: number;
}

/** `@cwc_stage`: how far the present start-up has come, where the screen cannot tell. */
export type Stage = "" | "trusted" | "ready" | "failed";

/** Base64, since tmux escapes some characters in an option's value and ends a command at others. */
export function encodeTag(value: Launch | Sent): string {
  return Buffer.from(JSON.stringify({ v: FORMAT, ...value })).toString("base64url");
}

export function decodeTag<T extends Launch | Sent>(tag: string): T | undefined {
  const { v, ...value } = asObject(parseJson(Buffer.from(tag, "base64url").toString()));
  return v === FORMAT ? (value as unknown as T) : undefined;
}
