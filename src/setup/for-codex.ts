// Sets Codex up as the author, with Claude as its reviewer, and undoes that.
import { join } from "node:path";
import type { Context } from "../base/context.ts";
import { Failure, messageOf } from "../base/failure.ts";
import { asObject } from "../base/json.ts";
import { REVIEWER_VARIABLE } from "../base/login-shell.ts";
import { readUserFile, writeUserFile } from "../base/user-file.ts";
import { codexHome, configFile, mcpServersOf, OUR_NAME, toToml } from "../codex/config.ts";
import { codexSkillFolder, EXECUTABLE, readInstallRecord } from "./site.ts";
import { removeSkill, SKILLS, writeSkill } from "./skill.ts";

/** A call waits ten minutes by default, and a round may be given more. Codex's own limit is a minute or two. */
const TOOL_SECONDS = 3600;
/** Codex gives a server next to none of its environment. */
const PASSED_ON = [
  REVIEWER_VARIABLE,
  ..."USER XDG_STATE_HOME CODEX_HOME CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN ANTHROPIC_API_KEY ANTHROPIC_BASE_URL".split(
    " ",
  ),
  ..."HTTP_PROXY HTTPS_PROXY NO_PROXY TMUX_TMPDIR".split(" "),
];
/** Our table and those beneath it, up to the next of the user's. */
const OUR_TABLES = /(?:^\r?\n)?^\[mcp_servers\."?codex-pane"?[\].].*(?:\r?\n(?![[#\r\n]).+)*(?:\r?\n)?/gm;

/** Returns the config file. */
export function installForCodex(context: Context): string {
  const [skill, name] = [codexSkillFolder(), configFile(codexHome())];
  const before = readInstallRecord(skill);
  const file = readUserFile(name);
  const text = file.text ?? "";
  const isRegistered = serversIn(name, text).includes(OUR_NAME);
  if (isRegistered && !before)
    throw new Failure({ cause: "unparsable-settings", file: name, quote: `it has another server named ${OUR_NAME}` });

  const settings = {
    command: join(skill, EXECUTABLE),
    args: ["mcp", "--reviewer", "claude"],
    tool_timeout_sec: TOOL_SECONDS,
    env_vars: PASSED_ON,
  };
  const lines = [
    `[mcp_servers.${OUR_NAME}]`,
    ...Object.entries(settings).map(([key, value]) => `${key} = ${toToml(value)}`),
    "",
  ];
  const table = [...(text === "" ? [] : [""]), ...lines].join(text.includes("\r\n") ? "\r\n" : "\n");
  if (!isRegistered) serversIn(name, text + table);
  const created = file.text === undefined ? ["file"] : (before?.created ?? []);
  writeSkill(context, skill, SKILLS.codex, {
    created,
    createdIn: {},
    rules: [],
    parts: [],
    appended: isRegistered ? before?.appended : table,
  });
  if (!isRegistered) writeUserFile(file, text + table);
  return name;
}

/** Returns what was removed. */
export function uninstallForCodex(): string[] {
  const [skill, name] = [codexSkillFolder(), configFile(codexHome())];
  const record = readInstallRecord(skill);
  if (!record) return [];
  const file = readUserFile(name);
  const text = file.text ?? "";
  const { appended, created } = record;
  const rest = appended && text.endsWith(appended) ? text.slice(0, -appended.length) : text.replace(OUR_TABLES, "");
  serversIn(name, rest);
  writeUserFile(file, file.text === undefined || (rest === "" && created.includes("file")) ? undefined : rest);
  removeSkill(skill, record);
  return [...(rest === text ? [] : [`the MCP server in ${name}`]), `the skill in ${skill}`];
}

/** It refuses a text that is not TOML. */
function serversIn(name: string, text: string): string[] {
  try {
    return mcpServersOf(asObject(Bun.TOML.parse(text.replace(/^\ufeff/, ""))));
  } catch (error) {
    throw new Failure({ cause: "unparsable-settings", file: name, quote: messageOf(error) });
  }
}
