// A `$name` anywhere in a message makes Codex load the skill of that name, also inside a patch.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { listFolder } from "../base/files.ts";
import { ZERO_WIDTH_SPACE } from "./input.ts";

/** How far below a folder of skills Codex looks. */
const DEEPEST = 6;
/** The name, a plugin's name before it, and the rest of a link, as in `[$name](path)`. */
const MENTION = /\$(?=([\w-]+)(:[\w-])?([\w:-]*\]\s*\()?)/g;

/** The names of the skills that Codex could load in this checkout, but for those of plugins. `home` is Codex's. */
export function skillNames(root: string, home: string): Set<string> {
  const parents = [home, join(homedir(), ".agents"), join(root, ".agents"), join(root, ".codex"), "/etc/codex"];
  return new Set(parents.flatMap((parent) => namesIn(join(parent, "skills"), DEEPEST)));
}

export function countProjectSkills(root: string): number {
  return new Set(namesIn(join(root, ".agents/skills"), DEEPEST)).size;
}

/** Breaks each mention that could load a skill. Every other `$` stays as it is, so that code reads as it was written. */
export function withoutSkillMentions(text: string, names: Set<string>): string {
  return text.replace(MENTION, (dollar, name: string, ofPlugin?: string, link?: string, at = 0) => {
    const isLink = link !== undefined && text[at - 1] === "[";
    return names.has(name) || ofPlugin || isLink ? dollar + ZERO_WIDTH_SPACE : dollar;
  });
}

function namesIn(folder: string, depth: number): string[] {
  return listFolder(folder).flatMap((entry) => {
    if (entry === "SKILL.md") return nameOfSkill(folder);
    return depth > 0 && entry !== ".git" ? namesIn(join(folder, entry), depth - 1) : [];
  });
}

/** A skill goes by the name in its front matter or, with none, by its folder's. */
function nameOfSkill(folder: string): string[] {
  try {
    const [, frontMatter = ""] = readFileSync(join(folder, "SKILL.md"), "utf8").split(/^\ufeff?---/m);
    const named = frontMatter.matchAll(/^\W*name["']?\s*:\W*([\w-]+)/gm).map(([, name = ""]) => name);
    return [...named, basename(folder)];
  } catch {
    // Codex cannot read it either.
    return [];
  }
}
