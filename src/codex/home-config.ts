// The config.toml of a Codex home of ours: the user's model and provider, and nothing that acts outside the sandbox.
import { resolve } from "node:path";
import { asArray, asObject, isObject, type JsonObject } from "../base/json.ts";
import { OUR_NAME, toToml } from "./config.ts";

const CARRIED_OVER = [
  "model review_model model_provider model_providers oss_provider model_catalog_json model_context_window",
  "model_auto_compact_token_limit model_reasoning_summary model_verbosity openai_base_url chatgpt_base_url",
  "forced_login_method forced_chatgpt_workspace_id analytics feedback otel history",
  "project_doc_fallback_filenames project_doc_max_bytes",
].flatMap((keys) => keys.split(" "));
const CARRIED_FEATURES = ["respect_system_proxy", "system_proxy_fallback"];
/** Codex reads a relative path under one of these keys from the folder of the config file. */
const PATH_KEYS = ["model_catalog_json", "cwd", "ca-certificate", "client-certificate", "client-private-key"];

/** Without `daemon_auto_start = false`, Codex puts 400 MB into the home and leaves a daemon running. */
const FEATURES_OFF = [
  "apps plugins hooks memories multi_agent goals image_generation sleep_tool tool_suggest shell_snapshot",
  "skill_mcp_dependency_install daemon_auto_start",
].flatMap((names) => names.split(" "));
/** Codex's terminal has servers of its own, which read and archive conversations and add worktrees. */
const TERMINAL_SERVERS = ["codex_tui", "codex_worktrees"];

export interface ConfigSources {
  home: string;
  userHome: string;
  user: JsonObject;
  /** The config that this home had before, in which Codex saves the answers to its dialogs. */
  previous: JsonObject;
  /** The MCP servers that an administrator has set up for all users. */
  systemServers: string[];
  /** The checkout and its main checkout. Whether the user trusts them carries over. */
  folders: string[];
}

export function homeConfig({ home, userHome, user, previous, systemServers, folders }: ConfigSources): string {
  const settings = {
    ...asObject(withFullPaths(pick(user, CARRIED_OVER), userHome)),
    notice: { ...asObject(previous.notice), ...asObject(user.notice) },
    projects: { ...asObject(previous.projects), ...pick(asObject(user.projects), folders) },
    // The user's CODEX_SQLITE_HOME would expose their other conversations.
    sqlite_home: home,
    // With "auto", a refresh would move the token out of the linked file and into a keyring.
    cli_auth_credentials_store: "file",
    // Some models default to a tier that costs twice as much.
    service_tier: "default",
    web_search: "disabled",
    include_apps_instructions: false,
    include_collaboration_mode_instructions: false,
    agents: { enabled: false },
    // A `$name` in a message still loads the skill of that name.
    skills: { include_instructions: false, bundled: { enabled: false }, config: skillSettings(user) },
    tools: { experimental_request_user_input: { enabled: false }, update_plan: { enabled: false } },
    mcp_servers: Object.fromEntries([
      ...systemServers.map((name) => [name, { enabled: false }]),
      ...TERMINAL_SERVERS.map((name) => [name, { command: "false", enabled: false }]),
    ]),
    features: {
      ...pick(asObject(user.features), CARRIED_FEATURES),
      ...Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
      code_mode: { excluded_tool_namespaces: ["codex_tui", "mcp__codex_tui"] },
    },
  };
  const lines = Object.entries(settings).map(([key, value]) => `${key} = ${toToml(value)}\n`);
  return `# codex-pane writes this file anew at each launch.\n${lines.join("")}`;
}

/** Keeps the user's choice of skills, and switches ours off, so that a reviewer does not start a review. */
export function skillSettings(user: JsonObject): unknown[] {
  return [...asArray(asObject(user.skills).config), { name: OUR_NAME, enabled: false }];
}

function pick(table: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keys.includes(key)));
}

function withFullPaths(value: unknown, base: string, key = ""): unknown {
  if (typeof value === "string" && PATH_KEYS.includes(key) && !value.startsWith("~")) return resolve(base, value);
  if (!isObject(value)) return value;
  // A provider's command for its token runs in the config's folder unless it names another.
  const table = key === "auth" ? { cwd: ".", ...value } : value;
  return Object.fromEntries(Object.entries(table).map(([name, each]) => [name, withFullPaths(each, base, name)]));
}
