// How Codex is started. Its arguments depend on the user's config, and where that is only their rc files know. So the
// login shell calls us back, as `start-codex`, for the last lines to run.
import { basename } from "node:path";
import * as v from "valibot";
import { stateFolder } from "../base/files.ts";
import { throughLoginShell } from "../base/login-shell.ts";
import { quote } from "../base/shell.ts";
import { ALLOW_VARIABLE } from "../sandbox/access/allow.ts";

export const SANDBOXES = ["read-only", "workspace-write", "config"] as const;
export type Sandbox = (typeof SANDBOXES)[number];

/** Codex starts with any word as its effort, and fails only at the first request, so we check it. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

export const LaunchSettingsSchema = v.object({
  sandbox: v.picklist(SANDBOXES),
  effort: v.string(),
  model: v.optional(v.string()),
  /** The conversation to resume. */
  thread: v.optional(v.string()),
  /** The file that lists the checkout's secrets, if it had any. */
  denied: v.optional(v.string()),
  /** Whether Codex was told to ignore the checkout's `.codex/` folder. */
  restricted: v.optional(v.boolean()),
});
export type LaunchSettings = v.InferOutput<typeof LaunchSettingsSchema>;

const common = {
  root: v.string(),
  /** The caller's state folder, since an rc file may set XDG_STATE_HOME to another. */
  state: v.string(),
  /** The caller's CODEX_PANE_ALLOW. */
  allow: v.string(),
  scratch: v.string(),
  support: v.string(),
};
export const StartSchema = v.variant("is", [
  v.object({ is: v.literal("pane"), ...common, tmux: v.string(), settings: LaunchSettingsSchema }),
  v.object({
    is: v.literal("proof"),
    ...common,
    home: v.string(),
    cache: v.string(),
    denied: v.optional(v.string()),
    argv: v.array(v.string()),
  }),
]);
export type Start = v.InferOutput<typeof StartSchema>;

export const START_VARIABLE = "CODEX_PANE_START";

/** The parts of a start that come from the caller's own variables. */
export function callerSettings(): Pick<Start, "state" | "allow"> {
  return { state: stateFolder(), allow: process.env[ALLOW_VARIABLE] ?? "" };
}

/** Each step replaces the last, so no shell is left waiting behind Codex. `home` overrides the rc files' CODEX_HOME. */
export function startCommand(start: Start, home: string | undefined, variables: Record<string, string> = {}): string[] {
  const setHome = home ? `export CODEX_HOME=${quote(home)}; ` : "";
  const script = `${setHome}cd ${quote(start.root)} && lines=$(${quote(process.execPath)} start-codex) && eval "$lines"`;
  return throughLoginShell("codex", script, {
    ...variables,
    [START_VARIABLE]: Buffer.from(JSON.stringify(start)).toString("base64"),
  });
}

/** Codex migrates its database as it starts, and of several that do so at once all but one can fail. */
export function lostStartUpRace(lastWords: string): boolean {
  return /failed to migrate|database is locked/.test(lastWords);
}

export function rejectsConfig(lastWords: string): boolean {
  return /config\.toml|loading config|unknown (variant|field)|invalid (type|value)|^ *in `[\w.]+`$/im.test(lastWords);
}

export function isCodexProcess(name: string): boolean {
  // On macOS the name is a whole path.
  return /^codex(?!-pane)/.test(basename(name));
}
