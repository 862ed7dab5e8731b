// Git's pre-push hook: where it goes, whose it is, and how ours is written, checked and taken away.
import { lstatSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Check, fail, ok, warn } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import { isWithin, listFolder, writeAtomically } from "../base/files.ts";
import { quote } from "../base/shell.ts";
import type { Checkout } from "../git/checkout.ts";
import { gitLines, tryGit } from "../git/run.ts";

const NAME = "pre-push hook";
const INSTALL = ["install", "--pre-push"];
/** A line of a script or of a config that calls us, and is no comment. */
const CALLS_US = /^[^#\n]*codex-pane'? hook pre-push|^[^#\n]*"\$executable" hook pre-push/m;
const LEFTHOOK_CONFIG = /^\.?lefthook(-local)?\.(ya?ml|toml|jsonc?)$/;

export interface HookSite {
  root: string;
  /** The git directory that all worktrees share. */
  common: string;
  /** The file that git runs. */
  hook: string;
  /** The tool that writes that file, and would write over ours. */
  manager?: "husky" | "lefthook";
  /** The files in which a user may have a line that calls us. The first is where such a line should go. */
  theirs: [string, ...string[]];
}

export async function findHookSite({ root, git }: Checkout): Promise<HookSite> {
  if (!git) throw new Failure({ cause: "usage", message: `${root} is not in a git repository, so it has no hooks` });
  // Each of our own calls of git turns the hooks off, in the scope `command`.
  const settings = await gitLines(root, ["config", "--show-scope", "--type=path", "--get-all", "core.hooksPath"]);
  const chosen = settings.findLast((line) => !line.startsWith("command\t"))?.replace(/^\w+\t/, "");
  const folder = chosen === undefined ? join(git.common, "hooks") : resolve(root, chosen || "/dev/null");
  const site = { root, common: git.common, hook: join(folder, "pre-push") };
  if (basename(folder) === "_") return { ...site, manager: "husky", theirs: [join(dirname(folder), "pre-push")] };

  const configs = listFolder(root).filter((name) => LEFTHOOK_CONFIG.test(name));
  if (configs.length === 0 && !textOf(site.hook).includes("call_lefthook")) return { ...site, theirs: [site.hook] };
  const local = configs.find((name) => name.includes("-local")) ?? configs[0]?.replace(/k\./, "k-local.");
  const others = configs.map((name) => join(root, name));
  return { ...site, manager: "lefthook", theirs: [join(root, local ?? "lefthook-local.yml"), ...others] };
}

/** Returns the file that calls us. Another's hook is left as it is, and the failure says what to add to it. */
export async function installPrePush({ report }: Context, site: HookSite, executable: string): Promise<string> {
  const { root, common, hook, manager, theirs } = site;
  if (dirname(hook) === "/dev/null") throw new Failure({ cause: "hooks-off" });
  if (!executableIn(hook)) {
    const caller = callerAt(site);
    if (caller) return caller;
    if (manager || lstatSync(hook, { throwIfNoEntry: false }))
      throw new Failure({ cause: "foreign-hook", file: theirs[0], manager, executable });
  }
  writeAtomically(hook, scriptFor(executable), 0o755);

  if (isWithin(common, hook)) return hook;
  if (!isWithin(root, hook)) report.warn(`${hook} runs in every repository whose core.hooksPath names that folder.`);
  else if (!(await tryGit(root, ["check-ignore", "--quiet", hook])).ok) {
    const ignore = `echo ${quote(`/${relative(root, hook)}`)} >>${quote(join(common, "info/exclude"))}`;
    report.warn(
      `${hook} is among this worktree's files, and names a path of this machine. To keep it out of commits: ${ignore}`,
    );
  }
  return hook;
}

/** Returns what was removed. */
export function uninstallPrePush({ report }: Context, site: HookSite): string[] {
  const ours = placesOf(site).filter(executableIn);
  for (const file of ours) rmSync(file);
  const caller = callerAt(site);
  if (caller) report.warn(`${caller} is not ours, and still calls \`hook pre-push\`: take that line out of it.`);
  return ours.map((file) => `the ${NAME} in ${file}`);
}

export function checkPrePush(site: HookSite): Check {
  const { hook, manager } = site;
  const executable = executableIn(hook);
  const caller = executable ? hook : callerAt(site);
  if (!caller) {
    const displaced = placesOf(site).find(executableIn);
    return displaced ? warn(NAME, `git no longer runs ${displaced}`, INSTALL) : ok(NAME, "not installed");
  }
  if (executable && !isExecutable(executable)) return fail(NAME, `${hook} calls ${executable}, which is gone`, INSTALL);
  if (isExecutable(hook)) return ok(NAME, `in ${caller}`);
  const cure = { husky: "npx husky", lefthook: "lefthook install", none: `chmod +x ${quote(hook)}` };
  return fail(
    NAME,
    `${hook} is missing or not executable, so git skips it`,
    executable ? INSTALL : cure[manager ?? "none"],
  );
}

/** `executableIn` knows our hook by this exact text. */
function scriptFor(executable: string): string {
  return `#!/bin/sh
# Written by codex-pane install --pre-push. codex-pane uninstall takes it away.
executable=${quote(executable)}
[ -x "$executable" ] && exec "$executable" hook pre-push "$@"
printf 'codex-pane: %s is gone, so this push cannot be checked.\\n' "$executable" >&2
printf 'Install it again, or delete this hook: rm "%s"\\n' "$(cd "$(dirname "$0")" && pwd)/pre-push" >&2
exit 1
`;
}

/** What the file calls, if it is our hook. One that the user has edited is theirs. */
function executableIn(file: string): string | undefined {
  const text = textOf(file);
  const executable = /^executable='?(.*?)'?$/m.exec(text)?.[1]?.replaceAll("'\\''", "'");
  return executable && text === scriptFor(executable) ? executable : undefined;
}

function callerAt({ theirs }: HookSite): string | undefined {
  return theirs.find((file) => CALLS_US.test(textOf(file)));
}

/** Ours is left behind when core.hooksPath is set later, and lefthook renames it. */
function placesOf({ hook, common }: HookSite): string[] {
  return [...new Set([hook, `${hook}.old`, join(common, "hooks/pre-push")])];
}

/** Empty if it cannot be read. */
function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

function isExecutable(file: string): boolean {
  return Bun.which(file) !== null;
}
