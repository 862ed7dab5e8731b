// Each repository has a Codex home of its own in our state folder. It has the user's model, sign-in and skills, and none
// of their conversations, rules, hooks, memories or MCP servers.
import { copyFileSync, existsSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import {
  draftBeside,
  listFolder,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  readOwnJson,
  stateFolder,
  writeAtomically,
} from "../base/files.ts";
import { asObject, asString, type JsonObject } from "../base/json.ts";
import { checksum } from "../base/text.ts";
import { UNUSED_HOME_MS } from "../base/timings.ts";
import type { Checkout } from "../git/checkout.ts";
import { discard, ensureFolder, isOlderThan } from "../sandbox/scratch.ts";
import { configFile, mcpServersOf, readConfig, SYSTEM_HOME } from "./config.ts";
import { homeConfig } from "./home-config.ts";
import { threadFiles } from "./log/files.ts";
import { AUTH_FILE, signInFile } from "./sign-in.ts";

/** Says which repository and which home of the user's a home belongs to. Its time is that of the home's last use. */
const MARKER = "codex-pane.json";
const LINKED_FILES = [".env", "AGENTS.md", "AGENTS.override.md"];

export interface HomeRequest {
  checkout: Checkout;
  state: string;
  userHome: string;
  userConfig: JsonObject;
  /** A conversation to resume, which is copied from the user's home if ours lacks it. */
  thread?: string;
}

/** Creates the repository's home or brings it up to date, and returns its path. */
export function prepareHome({ checkout: { root, git }, state, userHome, userConfig, thread }: HomeRequest): string {
  const repository = git?.common ?? root;
  const home = ensureFolder(join(state, "homes", checksum(`${repository}\0${userHome}`)));
  writeAtomically(join(home, MARKER), JSON.stringify({ repository, userHome }), PRIVATE_FILE);
  const config = homeConfig({
    home,
    userHome,
    user: userConfig,
    previous: readOwnConfig(home),
    systemServers: mcpServersOf(readConfig(SYSTEM_HOME)),
    folders: git ? [root, dirname(git.common)] : [root],
  });
  writeAtomically(configFile(home), config, PRIVATE_FILE);

  setLink(join(home, AUTH_FILE), signInFile(userHome, userConfig, state));
  for (const name of LINKED_FILES) setLink(join(home, name), join(userHome, name));
  // The skills are linked one by one, because Codex deletes `skills/.system` when its bundled skills are off.
  const skills = [home, userHome].flatMap((each) => listFolder(join(each, "skills")));
  for (const name of new Set(skills))
    if (!name.startsWith(".")) setLink(join(home, "skills", name), join(userHome, "skills", name));
  if (thread) copyThread(thread, userHome, home);
  return home;
}

/** Returns the user's home from which one of ours was made. Any other home is returned as it is. */
export function userHomeOf(home: string): string | undefined {
  return isOurHome(home) ? asString(asObject(readOwnJson(join(home, MARKER))).userHome) : home;
}

export function isOurHome(home: string): boolean {
  return /\/homes\/[0-9a-f]{24}$/.test(home);
}

/** Notes that the home is in use. Returns false if it has been deleted. */
export function touchHome(home: string): boolean {
  const marker = join(home, MARKER);
  if (!existsSync(marker)) return false;
  utimesSync(marker, new Date(), new Date());
  return true;
}

/** Deletes the homes whose repository is gone, and those that have not been used for a long time. */
export function sweepHomes(): void {
  const homes = join(stateFolder(), "homes");
  for (const home of listFolder(homes).map((name) => join(homes, name))) {
    const marker = join(home, MARKER);
    const repository = asString(asObject(readOwnJson(marker)).repository);
    if (repository && (!existsSync(repository) || isOlderThan(marker, UNUSED_HOME_MS))) discard(home);
  }
}

/** Points the link at the target. If there is no target, it removes a link and leaves a real file alone. */
function setLink(link: string, target: string | undefined): void {
  if (!target || !existsSync(target)) {
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(link, { force: true });
    return;
  }
  mkdirSync(dirname(link), { recursive: true, mode: PRIVATE_FOLDER });
  const draft = draftBeside(link);
  symlinkSync(target, draft);
  renameSync(draft, link);
}

function copyThread(thread: string, from: string, to: string): void {
  if (threadFiles(to, thread).length > 0) return;
  for (const file of threadFiles(from, thread)) {
    const copy = join(to, relative(from, file));
    const draft = draftBeside(copy);
    mkdirSync(dirname(copy), { recursive: true, mode: PRIVATE_FOLDER });
    copyFileSync(file, draft);
    renameSync(draft, copy);
  }
}

/** A damaged config of ours loses only the answers to some dialogs. */
function readOwnConfig(home: string): JsonObject {
  try {
    return readConfig(home);
  } catch {
    return {};
  }
}
