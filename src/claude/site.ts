import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { readOwnJson } from "../base/files.ts";
import { asArray, asObject, asString } from "../base/json.ts";
import { quote } from "../base/shell.ts";
import { findCheckout } from "../git/checkout.ts";
import { EXECUTABLE } from "./skill.ts";

const SKILL_FOLDER = "skills/codex-pane";
export const RECEIPT = ".installed.json";

/** One of the places where Claude Code looks for skills and settings. */
export interface Site {
  skill: string;
  settings: string;
  hookCommand: string;
}

/** What `install` did, so that `uninstall` can undo just that. */
export interface Receipt {
  version: string;
  files: string[];
  /** What did not exist before the hook was added: `file`, `hooks`, `PostToolUse`. */
  created: string[];
}

export async function findSite(inProject: boolean | undefined): Promise<Site> {
  return inProject ? projectSite((await findCheckout()).root) : userSite();
}

export function userSite(): Site {
  const config = resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
  return siteAt(config, quote(join(config, SKILL_FOLDER, EXECUTABLE)));
}

/** A project's settings are shared, so its hook names no path of this machine, and is silent in other clones. */
export function projectSite(root: string): Site {
  const executable = `"$CLAUDE_PROJECT_DIR"/.claude/${SKILL_FOLDER}/${EXECUTABLE}`;
  return siteAt(join(root, ".claude"), `[ ! -x ${executable} ] || ${executable}`);
}

export function readReceipt({ skill }: Site): Receipt | undefined {
  const { version, files, created } = asObject(readOwnJson(join(skill, RECEIPT)));
  const strings = (list: unknown): string[] => asArray(list).flatMap((each) => asString(each) ?? []);
  // A project's receipt may have come with the repository, and must not point `uninstall` elsewhere.
  const inside = strings(files).filter((file) => !file.split("/").includes(".."));
  return typeof version === "string" ? { version, files: inside, created: strings(created) } : undefined;
}

function siteAt(config: string, executable: string): Site {
  return {
    skill: join(config, SKILL_FOLDER),
    settings: join(config, "settings.json"),
    hookCommand: `${executable} hook`,
  };
}
