import { existsSync, lstatSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, writeAtomically } from "../base/files.ts";
import { log } from "../base/output.ts";
import { VERSION } from "../base/version.ts";
import { addHook, hasHook, readSettings, removeHook, writeSettings } from "./settings.ts";
import { RECEIPT, type Receipt, readReceipt, type Site } from "./site.ts";
import { EXECUTABLE, SKILL_FILES } from "./skill.ts";

/** What was in the way of a file of ours, such as the script's SKILL.md, is kept under this ending. */
const SET_ASIDE = ".before-codex-pane";

export interface Installed {
  skill: string;
  executable: string;
  version: string;
  /** The settings file, if the hook was asked for. */
  hook: string | null;
}

export async function install(site: Site, withHook: boolean): Promise<Installed> {
  const settings = withHook ? await readSettings(site.settings) : undefined;
  const before = readReceipt(site);
  const files: Record<string, string | Uint8Array> = {
    ...SKILL_FILES,
    // The executable is large and runs on one platform only, so it stays out of a project's history.
    ".gitignore": `/${EXECUTABLE}\n/${RECEIPT}\n`,
    [EXECUTABLE]: readFileSync(process.execPath),
  };
  for (const [file, content] of Object.entries(files)) {
    if (!before?.files.includes(file)) setAside(join(site.skill, file), content);
  }
  for (const file of before?.files ?? []) if (!(file in files)) remove(site, file);

  const needsHook = settings && !hasHook(settings);
  const created = needsHook ? addHook(settings, site.hookCommand) : (before?.created ?? []);
  // The receipt comes first, so that an install that is cut short can be run again or undone.
  const receipt: Receipt = { version: VERSION, files: Object.keys(files), created };
  writeAtomically(join(site.skill, RECEIPT), `${JSON.stringify(receipt)}\n`);
  for (const [file, content] of Object.entries(files)) {
    writeAtomically(join(site.skill, file), content, file === EXECUTABLE ? 0o755 : 0o644);
  }
  if (needsHook) writeSettings(settings);
  return {
    skill: site.skill,
    executable: join(site.skill, EXECUTABLE),
    version: VERSION,
    hook: settings ? site.settings : null,
  };
}

/** Returns what was removed. */
export async function uninstall(site: Site): Promise<string[]> {
  const receipt = readReceipt(site);
  const settings = await readSettings(site.settings);
  const removed: string[] = [];
  if (hasHook(settings)) {
    const created = receipt?.created ?? ["hooks", "PostToolUse"];
    removeHook(settings, created);
    if (created.includes("file") && Object.keys(settings.value).length === 0) rmSync(settings.path);
    else writeSettings(settings);
    removed.push(`the hook in ${site.settings}`);
  }
  if (receipt) {
    for (const file of [...receipt.files, RECEIPT]) remove(site, file);
    removed.push(`the skill in ${site.skill}`);
  }
  return removed;
}

function setAside(path: string, ours: string | Uint8Array): void {
  if (!existsSync(path) || existsSync(path + SET_ASIDE) || readFileSync(path).equals(Buffer.from(ours))) return;
  renameSync(path, path + SET_ASIDE);
  log.warn(`Kept the existing ${path} as ${path}${SET_ASIDE}; uninstall puts it back.`);
}

/** Removes a file of ours, puts back the one that it replaced, and drops the folders that are left empty. */
function remove(site: Site, file: string): void {
  const path = join(site.skill, file);
  rmSync(path, { force: true });
  if (existsSync(path + SET_ASIDE)) renameSync(path + SET_ASIDE, path);
  for (let folder = dirname(path); folder.startsWith(site.skill); folder = dirname(folder)) {
    if (existsSync(folder) && listFolder(folder).length === 0 && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  }
}
