// Sets Claude Code up as the author, and undoes that.
import { join } from "node:path";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import { asArray } from "../base/json.ts";
import { quote } from "../base/shell.ts";
import { addHook, findHook, type HookEvent, hasServer, permissionRules, SERVER_NAME } from "../claude/entries.ts";
import { JsonSettings } from "../claude/settings.ts";
import { type ClaudeSite, EXECUTABLE, readInstallRecord } from "./site.ts";
import { removeSkill, SKILLS, writeSkill } from "./skill.ts";

export const PARTS = ["hook", "gate", "allow", "mcp"] as const;
export type Part = (typeof PARTS)[number];

export const HOOK_OF: Partial<Record<string, HookEvent>> = { hook: "PostToolUse", gate: "Stop" };

export function fileOf(site: ClaudeSite, part: Part): string {
  return { hook: site.settings, gate: site.settings, allow: site.permissions, mcp: site.servers }[part];
}

/** Every file is read, and may be refused, before any is written. */
export function installForClaude(context: Context, site: ClaudeSite, parts: Part[]): void {
  const before = readInstallRecord(site.skill);
  const allParts = [...new Set([...(before?.parts ?? []), ...parts])];
  const files = new Map(parts.map((part) => [fileOf(site, part), new JsonSettings(fileOf(site, part))]));
  const rules = [...(before?.rules ?? [])];
  for (const part of parts) {
    const settings = files.get(fileOf(site, part));
    const event = HOOK_OF[part];
    if (settings && event) addHook(settings, event, site.hookCommand);
    else if (settings && part === "mcp") addServer(settings, site);
    else if (settings) rules.push(...addRules(context, settings, site, allParts.includes("mcp")));
  }

  const createdFor = (file: string, earlier: string[] = []): string[] => [
    ...new Set([...earlier, ...(files.get(file)?.additions ?? [])]),
  ];
  const createdIn = { ...before?.createdIn };
  for (const file of files.keys()) if (file !== site.settings) createdIn[file] = createdFor(file, createdIn[file]);
  writeSkill(context, site.skill, SKILLS.claude, {
    created: createdFor(site.settings, before?.created),
    createdIn,
    rules,
    parts: allParts,
  });
  for (const settings of files.values()) settings.save();
}

/** Returns what was removed. */
export function uninstallForClaude(site: ClaudeSite): string[] {
  const record = readInstallRecord(site.skill);
  const removed: string[] = [];
  const names = [
    site.settings,
    ...(["allow", "mcp"] as const).filter((part) => record?.parts.includes(part)).map((part) => fileOf(site, part)),
  ];
  for (const [name, settings] of new Map(names.map((each) => [each, new JsonSettings(each)]))) {
    const created =
      name === site.settings ? (record?.created ?? ["hooks", "PostToolUse", "Stop"]) : (record?.createdIn[name] ?? []);
    const what = removeEntries(settings, created, record?.rules ?? []);
    if (what.length > 0) settings.save((["file", "content"] as const).find((each) => created.includes(each)));
    removed.push(...what.map((each) => `${each} in ${name}`));
  }
  if (!record) return removed;
  removeSkill(site.skill, record);
  return [...removed, `the skill in ${site.skill}`];
}

export function rulesOf(site: ClaudeSite, withServer: boolean): Record<"allow" | "ask", string[]> {
  return permissionRules(site.skill, quote(join(site.skill, EXECUTABLE)), withServer);
}

function addServer(settings: JsonSettings, { servers, server }: ClaudeSite): void {
  const entry = ["mcpServers", SERVER_NAME];
  // Release 0.3 named the executable by a relative path, which fails in a subfolder.
  if (hasServer(settings) && String(settings.get([...entry, "command"])).startsWith("./")) settings.remove(entry, []);
  if (hasServer(settings)) return;
  if (settings.get(entry) !== undefined) {
    throw new Failure({
      cause: "unparsable-settings",
      file: servers,
      quote: `it has another server named ${SERVER_NAME}`,
    });
  }
  settings.add(["mcpServers"], { type: "stdio", ...server }, SERVER_NAME);
}

/** Returns those that were not there. */
function addRules({ report }: Context, settings: JsonSettings, site: ClaudeSite, withServer: boolean): string[] {
  if (/\s/.test(site.skill))
    report.warn(`Claude Code matches no rule for a path with a space, so it may still ask: ${site.skill}`);
  return Object.entries(rulesOf(site, withServer)).flatMap(([list, rules]) => {
    const missing = rules.filter((rule) => !asArray(settings.get(["permissions", list])).includes(rule));
    for (const rule of missing) settings.add(["permissions", list], rule);
    return missing;
  });
}

function removeEntries(settings: JsonSettings, created: string[], rules: string[]): string[] {
  const removed = new Set<string>();
  for (const event of ["PostToolUse", "Stop"] as const) {
    const hook = findHook(settings, event);
    if (hook) {
      settings.remove(hook, created);
      removed.add(event === "Stop" ? "the Stop hook" : "the hook");
    }
  }
  for (const list of ["allow", "ask"]) {
    for (const rule of rules) {
      const index = asArray(settings.get(["permissions", list])).lastIndexOf(rule);
      if (index < 0) continue;
      settings.remove(["permissions", list, index], created);
      removed.add("the permission rules");
    }
  }
  if (hasServer(settings)) {
    settings.remove(["mcpServers", SERVER_NAME], created);
    removed.add("the MCP server");
  }
  return [...removed];
}
