// Whether what `install` added is still there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, fail, ok, warn } from "../base/check.ts";
import { problemOf } from "../base/failure.ts";
import { asArray } from "../base/json.ts";
import { VERSION } from "../base/version.ts";
import { findHook, hasServer } from "../claude/entries.ts";
import { JsonSettings } from "../claude/settings.ts";
import { codexHome, mcpServersOf, OUR_NAME, readConfig } from "../codex/config.ts";
import { fileOf, HOOK_OF, PARTS, type Part, rulesOf } from "./for-claude.ts";
import {
  type ClaudeSite,
  codexSkillFolder,
  EXECUTABLE,
  type InstallRecord,
  projectSite,
  readInstallRecord,
  userSite,
} from "./site.ts";

const NAMES: Record<Part, string> = { hook: "hook", gate: "stop hook", allow: "permissions", mcp: "MCP server" };

export function checkClaudeSite(root: string): Check[] {
  const [project, user] = [projectSite(root), userSite()];
  // Claude Code prefers the user's skill to the project's.
  const site = readInstallRecord(user.skill) || !readInstallRecord(project.skill) ? user : project;
  const install = ["install", ...(site === project ? ["--project"] : [])];
  const record = readInstallRecord(site.skill);
  if (!record) return [warn("skill", `not installed in ${site.skill} (the plugin brings its own)`, install)];
  return [
    checkSkill("skill", site.skill, record, install),
    ...PARTS.map((part) => checkPart(site, record, part, [...install, `--${part}`])),
  ];
}

/** None unless it was installed. */
export function checkCodexSite(): Check[] {
  const [skill, install] = [codexSkillFolder(), ["install", "--codex"]];
  const record = readInstallRecord(skill);
  if (!record) return [];
  const name = "Codex's MCP server";
  const isRegistered = (): boolean => mcpServersOf(readConfig(codexHome())).includes(OUR_NAME);
  const server = orProblem(name, () =>
    isRegistered() ? ok(name, "registered") : fail(name, "it is no longer in Codex's config", install),
  );
  return [checkSkill("Codex's skill", skill, record, install), server];
}

function checkSkill(name: string, folder: string, { version }: InstallRecord, install: string[]): Check {
  const missing = ["SKILL.md", EXECUTABLE].find((file) => !existsSync(join(folder, file)));
  if (missing) return fail(name, `${join(folder, missing)} is missing`, install);
  return version === VERSION
    ? ok(name, `${VERSION} in ${folder}`)
    : warn(name, `${version} is installed, and this is ${VERSION}`, install);
}

function checkPart(site: ClaudeSite, record: InstallRecord, part: Part, install: string[]): Check {
  const [name, file, event] = [NAMES[part], fileOf(site, part), HOOK_OF[part]];
  const isWanted = record.parts.includes(part);
  if (!isWanted && !event) return ok(name, "not installed");
  return orProblem(name, () => {
    const settings = new JsonSettings(file);
    const hasRules = (): boolean =>
      Object.entries(rulesOf(site, false)).every(([list, rules]) =>
        rules.every((rule) => asArray(settings.get(["permissions", list])).includes(rule)),
      );
    const isThere = event ? findHook(settings, event) !== undefined : part === "mcp" ? hasServer(settings) : hasRules();
    if (!isThere) return isWanted ? warn(name, `it is no longer in ${file}`, install) : ok(name, "not installed");
    if (event && settings.get(["disableAllHooks"]) === true)
      return warn(name, `${file} disables all hooks`, "remove disableAllHooks from it");
    return ok(name, `in ${file}`);
  });
}

function orProblem(name: string, check: () => Check): Check {
  try {
    return check();
  } catch (error) {
    return { name, status: "warn", problem: problemOf(error) };
  }
}
