import { existsSync, realpathSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, join, resolve } from "node:path";
import { tagOwnPane } from "../tmux/panes.ts";
import { tmuxPath } from "../tmux/run.ts";

export const SANDBOXES = ["read-only", "workspace-write", "config"] as const;
export type Sandbox = (typeof SANDBOXES)[number];

/** Codex starts with any word as its effort, and fails only at the first request, so we check it. */
export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"];

/** Set for Codex, and so for every command that it runs. */
export const REVIEWER_VARIABLE = "CODEX_PANE_REVIEWER";

export interface Settings {
  sandbox: Sandbox;
  effort: string;
  model?: string;
  /** The conversation to resume. */
  thread?: string;
  /** Keeps the folder's own configuration off, whatever trust is saved. */
  distrust?: boolean;
}

const SANDBOX_ARGUMENTS: Record<Sandbox, string[]> = {
  // Apps act outside the sandbox.
  "read-only": ["-s", "read-only", "-a", "never", "-c", "features.apps=false"],
  "workspace-write": ["-s", "workspace-write", "-a", "on-request", "-c", "features.apps=false"],
  config: [],
};

const OVERRIDES = [
  'tui.terminal_title=["activity","run-state","thread-id"]',
  // An idle screen must be still.
  "tui.animations=false",
  // Else a resize cuts the scrollback to about 1,000 rows.
  "tui.terminal_resize_reflow_max_rows=0",
  "tui.vim_mode_default=false",
  // Two dialogs whose first row would do harm: a global install, and a switch to a cheaper model.
  "check_for_update_on_startup=false",
  "notice.hide_rate_limit_model_nudge=true",
];

/** Runs after the rc files, which may have changed the folder and CODEX_HOME. Arguments: folder, home, tmux. */
const SHIM = [
  'cd "$1" || exit',
  '[ -z "$2" ] || export CODEX_HOME="$2"',
  'home=$CODEX_HOME; [ -n "$home" ] || home=$HOME/.codex',
  tagOwnPane('"$3"', "home", '"$home/"'),
  `export ${REVIEWER_VARIABLE}=1`,
  "shift 3",
  'exec codex "$@"',
].join("; ");

/** The pane's command. Each step replaces the last, so no shell is left waiting behind Codex. */
export function launchCommand(root: string, home: string | undefined, settings: Settings): string[] {
  const { sandbox, effort, model, thread, distrust } = settings;
  const codexArguments = [
    ...(thread ? ["resume", thread] : []),
    // The alternate screen has no scrollback.
    "--no-alt-screen",
    ...SANDBOX_ARGUMENTS[sandbox],
    // The built-in reviewer has a setting of its own.
    ...(model ? [`--model=${model}`, "-c", `review_model=${JSON.stringify(model)}`] : []),
    ...[...OVERRIDES, `model_reasoning_effort=${effort}`].flatMap((override) => ["-c", override]),
    ...(distrust ? ["-c", `projects={${JSON.stringify(root)}={trust_level="untrusted"}}`] : []),
  ];
  const shim = ["/bin/sh", "-c", SHIM, "sh", root, home ?? "", tmuxPath(), ...codexArguments];
  // The tmux server may have inherited the CODEX_HOME of whoever started it.
  return ["/usr/bin/env", "-u", "CODEX_HOME", ...throughLoginShell(shim)];
}

export function callerHome(): string | undefined {
  return process.env.CODEX_HOME ? resolve(process.env.CODEX_HOME) : undefined;
}

/** Interactive as well as login, since version managers set PATH in `.bashrc` and `.zshrc`. */
export function throughLoginShell(argv: string[]): string[] {
  const shell = process.env.SHELL || userInfo().shell || "/bin/sh";
  if (basename(shell) === "fish") return [shell, "-l", "-i", "-c", "exec $argv", "--", ...argv];
  const posix = /^(bash|zsh|m?ksh|d?ash|sh)\b/.test(basename(shell)) ? shell : "/bin/sh";
  return [posix, "-l", "-i", "-c", 'exec "$@"', "sh", ...argv];
}

/** The folder's own Codex configuration, which trusting the folder would let run commands. */
export function ownConfigFolder(root: string, home: string | undefined): string | undefined {
  const folder = join(root, ".codex");
  if (!existsSync(folder)) return undefined;
  return home && existsSync(home) && realpathSync(home) === join(realpathSync(root), ".codex") ? undefined : folder;
}

/** Codex migrates its database as it starts, and of several that do so at once all but one can fail. */
export function lostStartUpRace(lastWords: string): boolean {
  return /failed to migrate|database is locked/.test(lastWords);
}

export function isCodexProcess(name: string): boolean {
  return basename(name).startsWith("codex") && !name.includes("codex-pane");
}
