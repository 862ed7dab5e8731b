// Works out one sandbox: what it can read, which variables it gets, and whether it has a loopback. This runs behind the
// user's login shell, since only that knows where their toolchains are.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { listFolder, realPathOf, removeFolder, writePrivately } from "../base/files.ts";
import type { JsonObject } from "../base/json.ts";
import { REVIEWER_VARIABLE } from "../base/login-shell.ts";
import { run } from "../base/run.ts";
import { checksum } from "../base/text.ts";
import type { Checkout } from "../git/checkout.ts";
import { ALLOW_VARIABLE, readAllowed } from "../sandbox/access/allow.ts";
import { allowedVariables, type Variables } from "../sandbox/access/environment.ts";
import { fileRulesFor } from "../sandbox/access/file-rules.ts";
import { setUpGit } from "../sandbox/access/git-setup.ts";
import { programPaths, toolchainPaths } from "../sandbox/access/toolchains.ts";
import { ensureFolder } from "../sandbox/scratch.ts";
import { CACHE_VARIABLE, scratchVariables } from "../sandbox/way-in.ts";
import { saveAccess } from "./access-record.ts";
import { denialsOf } from "./config.ts";
import { workFolder } from "./folders.ts";
import { distrustSetting, permissionSettings } from "./profile.ts";
import { mayHaveLoopback, trySandbox } from "./trial.ts";

export interface SandboxRequest {
  checkout: Checkout;
  mayWriteCheckout: boolean;
  /** The checkout's secrets. */
  denied: string[];
  folders: { state: string; scratch: string; support: string; cache?: string; home: string; userHome: string };
  userConfig: JsonObject;
  /** The login shell's variables. */
  shell: Variables;
}

export type Confinement =
  /** `exported` is for Codex's own process, which passes its PATH on to commands. */
  | { is: "ready"; settings: string[]; exported: Record<string, string>; hasLoopback: boolean }
  | { is: "failed"; cause: string };

/** Codex points every command at its proxy, which would keep a test from reaching its own server. */
const UNSET_PROXIES = `unset $(env | sed -n 's/^\\([A-Za-z_]*[Pp][Rr][Oo][Xx][Yy][A-Za-z_]*\\)=.*/\\1/p') ALL_PROXY\n`;

export async function confine(request: SandboxRequest): Promise<Confinement> {
  const { checkout, mayWriteCheckout, denied, folders, userConfig, shell } = request;
  const { root, git } = checkout;
  removeFolder(folders.support);
  const [scratch, support] = [ensureFolder(folders.scratch), ensureFolder(folders.support)];
  // Codex runs a command that a rules file allows outside the sandbox, unless the profile has some denial.
  const canary = join(support, "canary");
  writePrivately(canary, "This file is denied.\n");
  const [gitSetup, appleTools] = await Promise.all([setUpGit(checkout, denied, support), appleToolsFirst(shell.PATH)]);
  const PATH = [gitSetup.wrapperFolder, appleTools].filter(Boolean).join(":");
  const exported = { PATH, CODEX_HOME: folders.home, [ALLOW_VARIABLE]: shell[ALLOW_VARIABLE] ?? "" };
  const variables = {
    ...scratchVariables(scratch),
    ...(folders.cache && { [CACHE_VARIABLE]: folders.cache }),
    ...gitSetup.variables,
    ...shellVariables(support),
    [REVIEWER_VARIABLE]: "1",
  };
  const writable = [scratch, ...(folders.cache ? [folders.cache] : [])];
  const inherited = Object.keys(allowedVariables(shell));
  const repository = [root, git?.common ?? join(folders.state, "reviews", checksum(root))];
  // Outside git, the patch files of a review lie in our state folder.
  if (!git) ensureFolder(repository[1] ?? "");
  const others = [
    ...toolchainPaths(root, shell),
    ...readAllowed(shell[ALLOW_VARIABLE]).paths,
    ...skillFolders(folders),
    ...gitSetup.paths,
    ...writable,
    support,
    ...bubblewrapFolders(folders.home, PATH),
    process.execPath,
  ];

  const attempt = async (hasLoopback: boolean, programs: string[]): Promise<Confinement> => {
    const files = fileRulesFor({
      repository,
      others: [...others, ...programs],
      secrets: [...denied, canary],
      privateFolders: [folders.state, workFolder(folders.state), folders.userHome],
    });
    const userDenials = denialsOf(userConfig);
    const permissions = { files, writable, mayWriteCheckout, userDenials, hasLoopback, inherited, variables };
    const settings = permissionSettings(permissions);
    const trial = await trySandbox(root, [...settings, distrustSetting(root)], files.denied, exported);
    if (trial.is === "sound" && (trial.hasPrivateNetwork || !hasLoopback)) {
      saveAccess(support, { wanted: [...repository, ...others, ...programs], inherited, hasLoopback, ...files });
      return { is: "ready", settings, exported, hasLoopback };
    }
    // The sandbox runs Codex's own executable. Behind a wrapper script, only the error says where that is.
    const missing =
      trial.is === "failed" ? /execvp (\/.*): (No such file|Permission denied)/.exec(trial.cause)?.[1] : undefined;
    // With an old bubblewrap, the error names a temporary link to it.
    const program = missing && programs.length === 0 && realPathOf(missing);
    if (program) return attempt(hasLoopback, programPaths(program));
    return trial.is === "failed" && !hasLoopback ? trial : attempt(false, programs);
  };
  return attempt(mayHaveLoopback(), []);
}

/** Gives bash and zsh a start-up file of ours, and keeps them from reading the user's. */
function shellVariables(support: string): Record<string, string> {
  const file = join(support, ".zshenv");
  writePrivately(file, UNSET_PROXIES);
  // At level 1, bash takes the sandbox's stdin for a network connection, and reads `.bashrc`.
  return { BASH_ENV: file, ZDOTDIR: support, SHLVL: "2" };
}

/**
 * With a system bubblewrap before 0.9, the sandbox starts through a link that Codex makes in its home's `tmp`. That
 * folder is not allowed otherwise. On a Mac it would leave the home hidden only entry by entry, and so expose the files
 * that Codex creates there after the launch.
 */
function bubblewrapFolders(home: string, PATH: string): string[] {
  return Bun.which("bwrap", { PATH }) ? [ensureFolder(join(home, "tmp"))] : [];
}

/** A skill's instructions may tell the model to read other files in the skill's folder. */
function skillFolders({ home }: SandboxRequest["folders"]): string[] {
  const parents = [join(home, "skills"), join(homedir(), ".agents/skills")];
  return parents.flatMap((parent) => listFolder(parent).map((name) => join(parent, name)));
}

/** On a Mac, the git, python3 and make in /usr/bin go through `xcrun`, whose cache a sandbox would build anew each time. */
async function appleToolsFirst(path = ""): Promise<string> {
  if (process.platform !== "darwin" || !Bun.which("xcrun")) return path;
  const { ok, stdout } = await run(["xcrun", "--find", "git"]);
  const entries = path.split(":").flatMap((entry) => (ok && entry === "/usr/bin" ? [dirname(stdout), entry] : entry));
  return entries.join(":");
}
