// Codex and Claude Code are found as the user's own terminal finds them: version managers set PATH in rc files.
import { homedir, userInfo } from "node:os";
import { basename, dirname, join } from "node:path";
import { quote } from "./shell.ts";

/** Set for a reviewer or a delegate, and so for every command that it runs. */
export const REVIEWER_VARIABLE = "CODEX_PANE_REVIEWER";

/** They keep rc files from asking questions, or from starting a program of their own in our place. */
const QUIET_START = {
  DISABLE_AUTO_UPDATE: "true",
  Q_TERM_DISABLED: "1",
};
/** For a shell outside tmux. An rc file that would start tmux then takes itself to be inside. */
export const AS_IF_IN_TMUX = { TMUX: "/dev/null/none,0,0" };

/**
 * The command that runs a script of `sh` after the user's rc files, with `program` on PATH. The script travels in a
 * variable, since some rc files run the `-c` string again without its arguments.
 */
export function throughLoginShell(program: string, script: string, variables: Record<string, string> = {}): string[] {
  const shell = process.env.SHELL || userInfo().shell || "/bin/sh";
  const isFish = basename(shell) === "fish";
  const known = isFish || /^(bash|zsh|m?ksh|d?ash|sh)\b/.test(basename(shell)) ? shell : "/bin/sh";
  // A function of the program's name loads a version manager on first use.
  const load = isFish
    ? `functions -q ${program}; and ${program} --version >/dev/null 2>&1 </dev/null`
    : `[ "$(command -v ${program})" != ${program} ] || ${program} --version >/dev/null 2>&1 </dev/null`;
  const withFallback = `command -v ${program} >/dev/null || PATH=$PATH:${quote(callersFolders(program).join(":"))}`;
  const all = {
    ...QUIET_START,
    ...variables,
    CODEX_PANE_SCRIPT: inAscii(`unset CODEX_PANE_SCRIPT; ${withFallback}; ${script}`),
  };
  const assignments = Object.entries(all).map(([name, value]) => `${name}=${value}`);
  // A tmux server may have inherited these from whoever started it.
  const env = ["/usr/bin/env", "-u", "CODEX_HOME", "-u", "CODEX_PANE_ALLOW", ...assignments];
  return [...env, known, "-l", "-i", "-c", `${load}; exec /bin/sh -c "$CODEX_PANE_SCRIPT"`];
}

/** The same script in ASCII alone. Under the C locale, fish garbles any other byte of a variable that it passes on. */
function inAscii(script: string): string {
  const bytes = Buffer.from(script).toString("latin1");
  if (bytes === script) return script;
  const escaped = bytes.replace(/[\\\x80-\xff]/g, (byte) => `\\0${byte.charCodeAt(0).toString(8)}`);
  return `eval "$(printf %b ${quote(escaped)})"`;
}

/** Where the caller itself has the program and Node, and where Claude Code's installers put it. */
function callersFolders(program: string): string[] {
  const found = [Bun.which(program), Bun.which("node")].flatMap((path) => (path ? [dirname(path)] : []));
  return [...found, join(homedir(), ".local/bin"), join(homedir(), ".claude/local")];
}
