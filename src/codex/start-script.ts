// Writes the lines of shell that `start-codex` prints, which start Codex for a pane or for a proof.
import { join } from "node:path";
import { messageOf } from "../base/failure.ts";
import { writePrivately } from "../base/files.ts";
import { asNumber, type JsonObject } from "../base/json.ts";
import { REVIEWER_VARIABLE } from "../base/login-shell.ts";
import { run } from "../base/run.ts";
import { quote, shellLine } from "../base/shell.ts";
import { PROBE_MS } from "../base/timings.ts";
import { findCheckout } from "../git/checkout.ts";
import { ALLOW_VARIABLE } from "../sandbox/access/allow.ts";
import { ensureFolder } from "../sandbox/scratch.ts";
import { tagOwnPane } from "../tmux/panes.ts";
import { codexHome, configFile, mcpServersOf, OUR_NAME, readConfig, toToml } from "./config.ts";
import { type Confinement, confine } from "./confine.ts";
import { readDenied } from "./denied.ts";
import { prepareHome } from "./home.ts";
import { skillSettings } from "./home-config.ts";
import { type LaunchSettings, lostStartUpRace, rejectsConfig, START_VARIABLE, type Start } from "./launch.ts";
import { OUTPUT_TOKENS, REVIEW_OUTPUT_TOKENS } from "./log/output-limit.ts";
import { distrustSetting } from "./profile.ts";
import { describeSandboxFault, sandboxCommand } from "./trial.ts";
import { isTooOld, OLDEST_VERSION, readVersion } from "./versions.ts";

/** Writes the instructions that a reviewer gets in place of Codex's own. */
export type Instructions = (place: { root: string; hasLoopback: boolean }) => string;

type PaneStart = Extract<Start, { is: "pane" }>;

const PANE_SETTINGS = [
  'tui.terminal_title=["activity","run-state","thread-id"]',
  // An idle screen must be still.
  "tui.animations=false",
  // Without this, a resize cuts the scrollback to about 1,000 rows.
  "tui.terminal_resize_reflow_max_rows=0",
  "tui.vim_mode_default=false",
  // Turn off the update and rate-limit dialogs. Their default choices install globally and switch to a cheaper model.
  "check_for_update_on_startup=false",
  "notice.hide_rate_limit_model_nudge=true",
];

/** If Codex must not start, the lines print the reason and exit. The caller reads it from the pane or the output. */
export async function startScript(start: Start, instructions: Instructions): Promise<string> {
  const userHome = codexHome();
  const tag = (home: string): string => (start.is === "pane" ? tagOwnPane(start.tmux, "home", `${home}/`) : ":");
  const refuse = (reason: string): string => `${tag(userHome)}; printf '%s\\n' ${quote(reason)} >&2; exit 1`;
  if (!Bun.which("codex")) return refuse("codex: not found");
  let userConfig: JsonObject;
  try {
    userConfig = readConfig(userHome);
  } catch (error) {
    return refuse(`${configFile(userHome)}: ${messageOf(error)}`);
  }

  const usesOwnSetUp = start.is === "pane" && start.settings.sandbox === "config";
  const [version, sandbox] = await Promise.all([
    askVersion(),
    usesOwnSetUp ? undefined : prepareSandbox(start, userHome, userConfig),
  ]);
  if (version && isTooOld(version)) return refuse(`Codex ${version} is too old: the oldest is ${OLDEST_VERSION}.`);
  if (sandbox?.is === "failed") {
    const { cause } = sandbox;
    return refuse(rejectsConfig(cause) || lostStartUpRace(cause) ? cause : describeSandboxFault(cause));
  }

  const argv =
    start.is === "proof"
      ? sandboxCommand(start.root, [...(sandbox?.settings ?? []), distrustSetting(start.root)], start.argv)
      : paneCommand(
          start.settings,
          userConfig,
          sandbox ? confinedSettings(start, sandbox, instructions) : withoutOurServer(userConfig),
        );
  const exported = Object.entries({ ...sandbox?.exported, [REVIEWER_VARIABLE]: "1" });
  return [
    tag(sandbox?.exported.CODEX_HOME ?? userHome),
    `unset ${START_VARIABLE}`,
    `export ${exported.map(([name, value]) => `${name}=${quote(value)}`).join(" ")}`,
    `exec ${shellLine(argv)}`,
  ].join("; ");
}

/** Codex leaves a temporary folder in its home even for this, so it is given a home that does not exist. */
async function askVersion(): Promise<string | undefined> {
  const { stdout } = await run(["codex", "--version"], { env: { CODEX_HOME: "/nonexistent" }, timeout: PROBE_MS });
  return readVersion(stdout);
}

async function prepareSandbox(start: Start, userHome: string, userConfig: JsonObject): Promise<Confinement> {
  const { state, scratch, support } = start;
  const list = start.is === "pane" ? start.settings.denied : start.denied;
  const denied = readDenied(list);
  if (!denied) throw new Error(`The list of secrets, ${list}, cannot be read.`);
  const checkout = await findCheckout(start.root);
  const own =
    start.is === "pane"
      ? { home: prepareHome({ checkout, state, userHome, userConfig, thread: start.settings.thread }) }
      : { home: ensureFolder(start.home), cache: start.cache };
  const allow = [start.allow, process.env[ALLOW_VARIABLE]].filter(Boolean).join(":");
  return confine({
    checkout,
    mayWriteCheckout: start.is === "pane" && start.settings.sandbox === "workspace-write",
    denied,
    folders: { state, scratch, support, userHome, ...own },
    userConfig,
    shell: { ...process.env, [ALLOW_VARIABLE]: allow },
  });
}

function paneCommand(launch: LaunchSettings, userConfig: JsonObject, more: string[]): string[] {
  const { sandbox, effort, model, thread } = launch;
  const settings = [
    ...PANE_SETTINGS,
    `model_reasoning_effort=${effort}`,
    // Codex 0.154 does not log where it cuts a script's output, so that limit has a floor.
    `tool_output_token_limit=${Math.max(sandbox === "config" ? OUTPUT_TOKENS : REVIEW_OUTPUT_TOKENS, asNumber(userConfig.tool_output_token_limit) ?? 0)}`,
    // The built-in reviewer has a setting of its own.
    ...(model ? [`review_model=${toToml(model)}`] : []),
    ...more,
  ];
  return [
    "codex",
    ...(thread ? ["resume", thread] : []),
    // The alternate screen has no scrollback.
    "--no-alt-screen",
    ...(sandbox === "config" ? [] : ["-a", sandbox === "read-only" ? "never" : "on-request"]),
    ...(model ? [`--model=${model}`] : []),
    ...settings.flatMap((setting) => ["-c", setting]),
  ];
}

/** A Codex that only reads is a reviewer, and gets our short instructions. One that may write keeps Codex's. */
function confinedSettings(
  { root, support, settings: { sandbox, restricted } }: PaneStart,
  { settings, hasLoopback }: Extract<Confinement, { is: "ready" }>,
  instructions: Instructions,
): string[] {
  const common = [...settings, ...(restricted ? [distrustSetting(root)] : [])];
  if (sandbox !== "read-only") return common;
  const file = join(support, "instructions.md");
  writePrivately(file, instructions({ root, hasLoopback }));
  return [
    ...common,
    `model_instructions_file=${toToml(file)}`,
    "include_permissions_instructions=false",
    "include_environment_context=false",
  ];
}

/** On the user's own set-up, only our server and skill are off, so that a reviewer does not start a review. */
function withoutOurServer(userConfig: JsonObject): string[] {
  if (!mcpServersOf(userConfig).includes(OUR_NAME)) return [];
  return [`mcp_servers.${OUR_NAME}.enabled=false`, `skills.config=${toToml(skillSettings(userConfig))}`];
}
