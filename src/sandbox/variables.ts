// Builds the variables of a command that runs in a copy. The reviewer's commands and the proofs inherit different
// environments, and must end up with the same variables.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { REVIEWER_VARIABLE } from "../base/login-shell.ts";
import { utf8Locale } from "../base/run.ts";
import { allowedVariables, type Variables } from "./access/environment.ts";
import { type Copy, inCopy } from "./copy.ts";
import { editableFolders, poetryEnvironment } from "./python.ts";

export interface Folders {
  /** This folder belongs to a single run. */
  temporary: string;
  /** This folder persists from run to run. */
  cache: string;
}

/** Names the copy, for the commands that run in it. */
export const COPY_VARIABLE = "CODEX_PANE_COPY";

/** Codex sets these variables for the reviewer's commands, so a proof needs them too. */
const PLAIN_OUTPUT = {
  NO_COLOR: "1",
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  LC_ALL: utf8Locale(),
};

/** Stops package managers from installing, because there is no network and installed packages are read-only. */
const NO_INSTALLS = {
  pnpm_config_verify_deps_before_run: "false",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  CARGO_NET_OFFLINE: "true",
  UV_NO_SYNC: "1",
};

export function variablesFor(copy: Copy, { temporary, cache }: Folders, inherited: Variables): Variables {
  const kept = Object.fromEntries(
    Object.entries(allowedVariables(inherited)).map(([name, value]) => [name, pointedAt(copy, value)]),
  );
  return {
    ...kept,
    ...PLAIN_OUTPUT,
    ...NO_INSTALLS,
    ...installedInCache(inherited),
    ...pythonVariables(copy, inherited),
    PATH: withEnvironmentFirst(copy, kept),
    // Mise refuses a project's settings at a path that the user has not trusted.
    MISE_TRUSTED_CONFIG_PATHS: copy.root,
    MISE_OFFLINE: "1",
    [REVIEWER_VARIABLE]: "1",
    [COPY_VARIABLE]: copy.root,
    PWD: copy.root,
    // In the sandbox, a top-level bash mistakes its stdin for a network connection and therefore reads `.bashrc`, which
    // would bring the secrets back.
    SHLVL: "2",
    TMPDIR: temporary,
    TMPPREFIX: join(temporary, "zsh"),
    XDG_CACHE_HOME: join(temporary, "cache"),
    npm_config_cache: join(temporary, "npm"),
    PIP_CACHE_DIR: join(temporary, "pip"),
    // Java ignores TMPDIR.
    JAVA_TOOL_OPTIONS: `${kept.JAVA_TOOL_OPTIONS ?? ""} "-Djava.io.tmpdir=${temporary}"`.trim(),
    // Swift and Clang keep their module caches in a folder of the user's, which is read-only here.
    CLANG_MODULE_CACHE_PATH: join(temporary, "clang"),
    SWIFTPM_MODULECACHE_OVERRIDE: join(temporary, "clang"),
    // The caches of Go and ccache last between runs. Both are keyed by content, so they cannot mislead a later run.
    GOCACHE: join(cache, "go"),
    CCACHE_DIR: join(cache, "ccache"),
  };
}

/** Rewrites a path, or a colon-separated list of paths, so that any path in the checkout points into the copy. */
function pointedAt(copy: Copy, value: string): string {
  return value.replace(/[^:]+/g, (path) => inCopy(copy, path));
}

/** Puts the checkout's Python environment first, as activating it would, so that tests find its tools by name. */
function withEnvironmentFirst(copy: Copy, { PATH, VIRTUAL_ENV }: Variables): string {
  const atTop = copy.environments.filter((folder) => dirname(folder) === copy.original);
  const environment = atTop.find((folder) => basename(folder) === ".venv") ?? atTop[0];
  return [!VIRTUAL_ENV && environment && join(inCopy(copy, environment), "bin"), PATH].filter(Boolean).join(":");
}

/**
 * Points Corepack at the user's cache folder, where it keeps pnpm and Yarn themselves. A copy has its own cache folder,
 * in which Corepack would not find them.
 */
function installedInCache({ COREPACK_HOME, XDG_CACHE_HOME, HOME = "" }: Variables): Variables {
  const corepack = COREPACK_HOME ?? join(XDG_CACHE_HOME ?? join(HOME, ".cache"), "node/corepack");
  return existsSync(corepack) ? { COREPACK_HOME: corepack } : {};
}

function pythonVariables(
  copy: Copy,
  { PYTHONPATH, VIRTUAL_ENV, CONDA_PREFIX, XDG_CACHE_HOME, HOME = "" }: Variables,
): Variables {
  const cache = process.platform === "darwin" ? join(HOME, "Library/Caches") : (XDG_CACHE_HOME ?? join(HOME, ".cache"));
  const ofPoetry = VIRTUAL_ENV ? undefined : poetryEnvironment(copy.original, cache);
  const environments = [...copy.environments, VIRTUAL_ENV, CONDA_PREFIX, ofPoetry].flatMap((folder) => folder || []);
  const folders = [PYTHONPATH, ...editableFolders(copy.original, environments)].filter(Boolean);
  return {
    ...(ofPoetry && { VIRTUAL_ENV: ofPoetry }),
    ...(folders.length > 0 && { PYTHONPATH: pointedAt(copy, folders.join(":")) }),
  };
}
