// Puts a skill and a copy of this executable into a folder, and takes them out again.
import { existsSync, lstatSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import EXITS from "../../skill/references/exit-codes.md" with { type: "text" };
import HANDOFF from "../../skill/references/hand-off.md" with { type: "text" };
import PLANNING from "../../skill/references/independent-planning.md" with { type: "text" };
import OPTIONS from "../../skill/references/review-options.md" with { type: "text" };
import SKILL from "../../skill/SKILL.md" with { type: "text" };
import type { Context } from "../base/context.ts";
import { listFolder, writeAtomically } from "../base/files.ts";
import { VERSION } from "../base/version.ts";
import CODEX_SKILL from "./codex-skill.md" with { type: "text" };
import { EXECUTABLE, INSTALL_RECORD, type InstallRecord, readInstallRecord } from "./site.ts";

/** By path within the skill's folder. */
export const SKILLS = {
  claude: {
    "SKILL.md": SKILL,
    "references/exit-codes.md": EXITS,
    "references/hand-off.md": HANDOFF,
    "references/independent-planning.md": PLANNING,
    "references/review-options.md": OPTIONS,
  },
  codex: { "SKILL.md": CODEX_SKILL },
};

/** What was in the way of a file of ours, such as the script's SKILL.md, is kept under this ending. */
const SET_ASIDE = ".before-codex-pane";

export function writeSkill(
  context: Context,
  folder: string,
  texts: Record<string, string>,
  record: Omit<InstallRecord, "version" | "files">,
): void {
  const before = readInstallRecord(folder)?.files ?? [];
  const files: Record<string, string | Uint8Array> = {
    ...texts,
    // The executable is large and runs on one platform only, so it stays out of a project's history.
    ".gitignore": `/${EXECUTABLE}\n/${INSTALL_RECORD}\n`,
    [EXECUTABLE]: readFileSync(process.execPath),
  };
  for (const [file, content] of Object.entries(files))
    if (!before.includes(file)) setAside(context, join(folder, file), content);
  for (const file of before) if (!(file in files)) removeFile(folder, file);
  // The install record comes first, so that an install that is cut short can be run again or undone.
  writeAtomically(
    join(folder, INSTALL_RECORD),
    `${JSON.stringify({ version: VERSION, files: Object.keys(files), ...record })}\n`,
  );
  for (const [file, content] of Object.entries(files))
    writeAtomically(join(folder, file), content, file === EXECUTABLE ? 0o755 : 0o644);
}

export function removeSkill(folder: string, { files }: InstallRecord): void {
  for (const file of [...files, INSTALL_RECORD]) removeFile(folder, file);
}

function setAside({ report }: Context, path: string, ours: string | Uint8Array): void {
  if (!existsSync(path) || existsSync(path + SET_ASIDE) || readFileSync(path).equals(Buffer.from(ours))) return;
  renameSync(path, path + SET_ASIDE);
  report.warn(`Kept the existing ${path} as ${path}${SET_ASIDE}; uninstall puts it back.`);
}

/** Removes a file of ours, puts back the one that it replaced, and drops the folders that are left empty. */
function removeFile(skill: string, file: string): void {
  const path = join(skill, file);
  rmSync(path, { force: true });
  if (existsSync(path + SET_ASIDE)) renameSync(path + SET_ASIDE, path);
  for (let folder = dirname(path); folder.startsWith(skill); folder = dirname(folder)) {
    if (existsSync(folder) && listFolder(folder).length === 0 && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  }
}
