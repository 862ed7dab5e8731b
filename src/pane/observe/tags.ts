// What the pane tags hold. Panes outlive releases, so a field here may be added but never changed.
import * as v from "valibot";
import { asObject, parseJson } from "../../base/json.ts";
import { LaunchSettingsSchema } from "../../codex/launch.ts";

/** The values that `codex-pane.sh` uses, so that each tool finds and cleans up the other's panes. */
export const ROLE = "codex";
export const LAUNCHED_BY = "codex-pane.sh";

const FORMAT = 1;

/** `@cwc_launch`: how we started the pane's Codex. */
const LaunchSchema = v.object({
  ...LaunchSettingsSchema.entries,
  /** When, which also tells one launch in a pane from the next. */
  at: v.number(),
  /** The id of the call that made it. */
  call: v.optional(v.string()),
  repo: v.string(),
  /** The sandbox that it was started with. `sandbox` turns to `config` once another is seen in force. */
  asked: v.optional(LaunchSettingsSchema.entries.sandbox),
  /** A digest of what shaped its sandbox. Launches of release 0.3 and earlier have none. */
  environment: v.optional(v.string()),
  /** What was asked for by flag. It outlasts a relaunch, while the defaults are read anew. */
  chosen: v.object({ model: v.optional(v.string()), effort: v.optional(v.string()) }),
});
export type Launch = v.InferOutput<typeof LaunchSchema>;

/** `@cwc_turn`: what identifies the message that we sent last. */
const SentSchema = v.object({
  at: v.number(),
  uptime: v.optional(v.number()),
  /** The process that got it, and the `at` of that one's launch. */
  pid: v.number(),
  launchedAt: v.optional(v.number()),
  kind: v.picklist(["text", "review", "compact", "command"]),
  hash: v.string(),
  bytes: v.optional(v.number()),
  /** How many skills the checkout had. */
  skills: v.optional(v.number()),
  /** A hash of its letters and digits, to know it in the composer. */
  sketch: v.string(),
  /** Its first letters, to know it on the screen. */
  opening: v.optional(v.string()),
  /** Our `@cwc_baseline`. If the pane has another, the script has sent since. */
  baseline: v.string(),
  thread: v.optional(v.string()),
  /** The log and its size before the message. A thread has no log before its first. */
  file: v.optional(v.string()),
  offset: v.number(),
});
export type SentMessage = v.InferOutput<typeof SentSchema>;

/** Who launched the pane's Codex. Only of our own do we know the settings and the log. */
export type Origin = { by: "us"; launch: Launch } | { by: "script" } | { by: "newer-release" };

/** `@cwc_stage`: how far the present start-up has come, where the screen cannot tell. */
const STAGES = ["", "trusted", "ready", "failed"] as const;
export type Stage = (typeof STAGES)[number];

/** Base64, since tmux escapes some characters in an option's value and ends a command at others. */
export function encodeTag(value: Launch | SentMessage): string {
  return Buffer.from(JSON.stringify({ v: FORMAT, ...value })).toString("base64url");
}

export function readOrigin(tag: string): Origin {
  const launch = readTag(tag, LaunchSchema);
  if (launch) return { by: "us", launch };
  return { by: Number(decode(tag).v) > FORMAT ? "newer-release" : "script" };
}

export function readSentMessage(tag: string): SentMessage | undefined {
  return readTag(tag, SentSchema);
}

export function readStage(tag: string): Stage {
  return STAGES.find((stage) => stage === tag) ?? "";
}

export function launchOf(origin: Origin): Launch | undefined {
  return origin.by === "us" ? origin.launch : undefined;
}

function readTag<T>(tag: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const value = decode(tag);
  const result = v.safeParse(schema, value);
  return value.v === FORMAT && result.success ? result.output : undefined;
}

function decode(tag: string): Record<string, unknown> {
  return asObject(parseJson(Buffer.from(tag, "base64url").toString()));
}
