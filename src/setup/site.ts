// The places that we install into, and the install record that says what was done at each.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { readOwnJson } from "../base/files.ts";
import { quote } from "../base/shell.ts";
import { codexHome } from "../codex/config.ts";

const SKILL_FOLDER = "skills/codex-pane";
export const EXECUTABLE = "scripts/codex-pane";
export const INSTALL_RECORD = ".installed.json";

/** One of the places where Claude Code looks for skills and settings. */
export interface ClaudeSite {
  skill: string;
  /** The files for hooks, for permission rules and for MCP servers. */
  settings: string;
  permissions: string;
  servers: string;
  hookCommand: string;
  server: { command: string; args: string[] };
}

const Strings = v.fallback(v.array(v.string()), []);
const InstallRecordSchema = v.object({
  version: v.string(),
  // A project's install record may have come with the repository, and must not point `uninstall` elsewhere.
  files: v.pipe(
    Strings,
    v.filterItems((file) => !file.split("/").includes("..")),
  ),
  /** The keys that `settings` lacked before, and `file` if there was none. `createdIn` has the same for the others. */
  created: Strings,
  createdIn: v.fallback(v.record(v.string(), Strings), {}),
  /** The permission rules that the user did not have. */
  rules: Strings,
  /** The flags that it was installed with. */
  parts: Strings,
  /** What was appended to Codex's config. */
  appended: v.optional(v.string()),
});
/** What `install` did, so that `uninstall` can undo just that. */
export type InstallRecord = v.InferOutput<typeof InstallRecordSchema>;

export function userSite(): ClaudeSite {
  const chosen = process.env.CLAUDE_CONFIG_DIR;
  const config = resolve(chosen || join(homedir(), ".claude"));
  const [skill, settings] = [join(config, SKILL_FOLDER), join(config, "settings.json")];
  const executable = join(skill, EXECUTABLE);
  const servers = join(chosen ? config : homedir(), ".claude.json");
  return {
    skill,
    settings,
    permissions: settings,
    servers,
    hookCommand: `${quote(executable)} hook`,
    server: { command: executable, args: ["mcp"] },
  };
}

/** What a project shares names no path of this machine, and its hook is silent in a clone that has not installed. */
export function projectSite(root: string): ClaudeSite {
  const relative = `.claude/${SKILL_FOLDER}/${EXECUTABLE}`;
  const executable = `"$CLAUDE_PROJECT_DIR"/${relative}`;
  return {
    skill: join(root, ".claude", SKILL_FOLDER),
    settings: join(root, ".claude/settings.json"),
    permissions: join(root, ".claude/settings.local.json"),
    servers: join(root, ".mcp.json"),
    hookCommand: `[ ! -x ${executable} ] || ${executable} hook`,
    // Claude starts a server in its own working folder, which may lie below the project's root.
    server: {
      command: "sh",
      args: ["-c", `exec "$(git rev-parse --show-toplevel 2>/dev/null || pwd)"/${relative} mcp`],
    },
  };
}

export function codexSkillFolder(): string {
  return join(codexHome(), SKILL_FOLDER);
}

export function readInstallRecord(skill: string): InstallRecord | undefined {
  const result = v.safeParse(InstallRecordSchema, readOwnJson(join(skill, INSTALL_RECORD)));
  return result.success ? result.output : undefined;
}
