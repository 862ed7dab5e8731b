import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { type Ran, run } from "../base/run.ts";
import { type Command, toArguments, toScript } from "./syntax.ts";

/** The first with per-pane `synchronize-panes` and `copy-mode -q`, which the guarded write needs. */
const OLDEST_VERSION = "3.2";
const INSTALL = `install tmux ${OLDEST_VERSION} or later (apt install tmux, or brew install tmux)`;

const ABSENT =
  /^(can't find|no such|no current|no server running|server exited|lost server)|No such file or directory|Connection (refused|reset)/;
const FORBIDDEN = /Operation not permitted|Permission denied|unsafe permissions|access not allowed/;

/** Runs the commands in one call. Undefined means that the server or the target does not exist. */
export async function tmux(commands: Command[], stdin?: string): Promise<string | undefined> {
  // Without -u, tmux mangles its output where the locale is not UTF-8.
  const { ok, stdout, stderr } = await runTmux(["-u", ...toArguments(commands)], stdin);
  log.debug(`tmux ${commands.map((command) => command.join(" ")).join(" ; ")} -> ${ok ? "ok" : stderr}`);
  if (FORBIDDEN.test(stderr)) {
    throw new Failure("environment", "tmux's socket is forbidden to this process.", {
      quote: stderr,
      next: `in Claude Code's sandbox, add "${process.argv0} *" to sandbox.excludedCommands in its settings; elsewhere, check who owns the socket's folder`,
    });
  }
  if (ok) return stdout;
  if (ABSENT.test(stderr)) return undefined;
  await checkTmuxVersion();
  throw new Failure("environment", "tmux refused a command.", { quote: stderr });
}

export interface Branch {
  /** The pane that the condition is about. */
  target?: string;
  /** A format that expands to 1 if the commands may run. */
  condition: string;
  commands: Command[];
  /** What runs first either way, and what runs instead. */
  before?: Command[];
  otherwise?: Command[];
  stdin?: string;
}

/** Tests the condition and runs the commands in one step of the server. Returns whether they ran. */
export async function tmuxIf({ target, condition, commands, before = [], otherwise, stdin }: Branch): Promise<boolean> {
  const branch = [
    ...["if-shell", "-F", ...(target ? ["-t", target] : []), condition],
    toScript([...commands, ["display-message", "-p", "ran"]]),
    ...(otherwise ? [toScript(otherwise)] : []),
  ];
  return (await tmux([...before, branch], stdin))?.endsWith("ran\n") ?? false;
}

export async function checkTmuxVersion(): Promise<string> {
  const version = (await runTmux(["-V"])).stdout.trim();
  const number = /^tmux (?:next-)?(\d+\.\d+)/.exec(version)?.[1];
  if (number && Bun.semver.order(`${number}.0`, `${OLDEST_VERSION}.0`) < 0) {
    throw new Failure("environment", `${version} is too old.`, { next: INSTALL });
  }
  return version;
}

export function tmuxPath(): string {
  const path = Bun.which("tmux");
  if (!path) throw new Failure("environment", "tmux is not on PATH.", { next: INSTALL });
  return path;
}

function runTmux(args: string[], stdin?: string): Promise<Ran> {
  // A server that this call starts must not keep the checkout as its folder, which may be deleted.
  return run([tmuxPath(), ...args], { stdin, cwd: "/" });
}
