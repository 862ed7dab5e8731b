// How Codex is started. Its arguments depend on the user's config, and where that is only their rc files know. So the
// login shell calls us back, as `start-codex`, for the last lines to run.
import { basename } from "node:path";
import * as v from "valibot";
import { asArray, asNumber, asObject, type JsonObject } from "../base/json.ts";
import { REVIEWER_VARIABLE, throughLoginShell } from "../base/login-shell.ts";
import { quote, shellLine } from "../base/shell.ts";
import { ensureFolder } from "../sandbox/scratch.ts";
import { CACHE_VARIABLE, scratchVariables } from "../sandbox/way-in.ts";
import { tagOwnPane } from "../tmux/panes.ts";
import { codexHome, mcpServersOf, OUR_NAME, readConfig, toToml } from "./config.ts";
import { PROFILE, profileSetting } from "./confinement.ts";
import { readDenied } from "./denied.ts";
import { OUTPUT_TOKENS } from "./log/output-limit.ts";
import { profileTrial, sandboxWithProfile } from "./profile-trial.ts";
import { withoutSpareTools } from "./tools.ts";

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
  /** `read-only` is by our permission profile. Else it is Codex's own, which hides no secret. */
  confined: v.optional(v.boolean()),
  /** The file that lists the checkout's secrets, if it had any. */
  denied: v.optional(v.string()),
  /** Whether Codex was told to ignore the checkout's `.codex/` folder. */
  restricted: v.optional(v.boolean()),
});
export type LaunchSettings = v.InferOutput<typeof LaunchSettingsSchema>;

const common = { root: v.string(), scratch: v.string() };
export const StartSchema = v.variant("is", [
  /** `main` is the checkout whose trust a linked worktree has. */
  v.object({ is: v.literal("pane"), ...common, main: v.string(), tmux: v.string(), settings: LaunchSettingsSchema }),
  v.object({
    is: v.literal("sandbox"),
    ...common,
    cache: v.string(),
    denied: v.optional(v.string()),
    argv: v.array(v.string()),
  }),
]);
export type Start = v.InferOutput<typeof StartSchema>;

export const START_VARIABLE = "CODEX_PANE_START";

const OVERRIDES = [
  'tui.terminal_title=["activity","run-state","thread-id"]',
  // An idle screen must be still.
  "tui.animations=false",
  // Else a resize cuts the scrollback to about 1,000 rows.
  "tui.terminal_resize_reflow_max_rows=0",
  "tui.vim_mode_default=false",
  // Two dialogs whose first row would do harm: a global install, and a switch to a cheaper model.
  "check_for_update_on_startup=false",
  "notice.hide_rate_limit_model_nudge=true",
];

/** Each step replaces the last, so no shell is left waiting behind Codex. `home` overrides the rc files' CODEX_HOME. */
export function startCommand(start: Start, home: string | undefined, variables: Record<string, string> = {}): string[] {
  const setHome = home ? `export CODEX_HOME=${quote(home)}; ` : "";
  const script = `${setHome}cd ${quote(start.root)} && lines=$(${quote(process.execPath)} start-codex) && eval "$lines"`;
  return throughLoginShell("codex", script, {
    ...variables,
    [START_VARIABLE]: Buffer.from(JSON.stringify(start)).toString("base64"),
  });
}

/** What `start-codex` prints. */
export function startScript(start: Start): string {
  const home = codexHome();
  const config = readConfigIfSound(home);
  const confine = (): { scratch: string; profile: string } => {
    const scratch = ensureFolder(start.scratch);
    const writable = start.is === "sandbox" ? [scratch, start.cache] : [scratch];
    const file = start.is === "pane" ? start.settings.denied : start.denied;
    const denied = readDenied(file);
    if (!denied) throw new Error(`The list of secrets, ${file}, cannot be read.`);
    return { scratch, profile: profileSetting({ root: start.root, writable, denied }, home, config ?? {}) };
  };
  const variables = `unset ${START_VARIABLE}; export ${REVIEWER_VARIABLE}=1`;
  if (start.is === "sandbox") {
    const { scratch, profile } = confine();
    const folders = { ...scratchVariables(scratch), [CACHE_VARIABLE]: start.cache };
    const settings = [profile, distrust(start.root), ...forCommands(folders)].flatMap((setting) => ["-c", setting]);
    const rest = shellLine([PROFILE, ...settings, "-C", start.root, "--", ...start.argv]);
    return `${variables}; exec ${sandboxWithProfile()} ${rest}`;
  }

  const { sandbox, effort, model, thread, confined, restricted } = start.settings;
  const { scratch, profile } = sandbox === "read-only" && confined ? confine() : {};
  const settings = [
    ...OVERRIDES,
    `model_reasoning_effort=${effort}`,
    // Codex 0.144 does not log where it cuts a script's output, so that limit has a floor.
    `tool_output_token_limit=${Math.max(OUTPUT_TOKENS, asNumber(config?.tool_output_token_limit) ?? 0)}`,
    // The built-in reviewer has a setting of its own.
    ...(model ? [`review_model=${toToml(model)}`] : []),
    ...(profile ? [profile, `default_permissions=${toToml(PROFILE)}`] : []),
    ...(scratch ? forCommands(scratchVariables(scratch)) : []),
    ...switchedOff(sandbox, config ?? {}),
    ...(restricted ? [distrust(start.root)] : []),
  ];
  const argv = [
    "codex",
    ...(thread ? ["resume", thread] : []),
    // The alternate screen has no scrollback.
    "--no-alt-screen",
    ...(sandbox === "config" || profile ? [] : ["-s", sandbox]),
    ...(sandbox === "config" ? [] : ["-a", sandbox === "read-only" ? "never" : "on-request"]),
    ...(model ? [`--model=${model}`] : []),
    ...settings.flatMap((setting) => ["-c", setting]),
  ];
  const trial = profile ? profileTrial(profile, start.root) : ":";
  return `${tagOwnPane(start.tmux, "home", `${home}/`)}; ${variables}; ${trial}; exec ${shellLine(argv)}`;
}

/** The settings that give these variables to the commands that Codex runs. */
function forCommands(variables: Record<string, string>): string[] {
  return Object.entries(variables).map(([name, value]) => `shell_environment_policy.set.${name}=${toToml(value)}`);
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

/** Apps, plugins and MCP servers act outside the sandbox. Our own server and skill are off in every mode. */
function switchedOff(sandbox: Sandbox, config: JsonObject): string[] {
  const servers = mcpServersOf(config).filter((name) => sandbox === "read-only" || name === OUR_NAME);
  const skills = [...asArray(asObject(config.skills).config), { name: OUR_NAME, enabled: false }];
  return [
    ...(sandbox === "config" ? [] : ["features.apps=false"]),
    ...(sandbox === "read-only" ? ["features.plugins=false", ...withoutSpareTools()] : []),
    ...(servers.length > 0
      ? [`mcp_servers=${toToml(Object.fromEntries(servers.map((name) => [name, { enabled: false }])))}`]
      : []),
    // Codex's terminal has servers of its own, which read and archive other conversations and add worktrees.
    ...(sandbox === "config" ? [] : ["codex_tui", "codex_worktrees"]).map(
      (name) => `mcp_servers.${name}={command="false",enabled=false}`,
    ),
    ...(servers.includes(OUR_NAME) ? [`skills.config=${toToml(skills)}`] : []),
  ];
}

/** Makes Codex ignore the checkout's `.codex/` folder, whose settings would otherwise be merged with ours. */
function distrust(root: string): string {
  return `projects=${toToml({ [root]: { trust_level: "untrusted" } })}`;
}

/** Codex has better words than ours for a broken one. */
function readConfigIfSound(home: string): JsonObject | undefined {
  try {
    return readConfig(home);
  } catch {
    return undefined;
  }
}
