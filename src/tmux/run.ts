import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import { type Ran, run } from "../base/run.ts";
import { type TmuxCommand, toArguments, toScript } from "./syntax.ts";

/** The first with per-pane `synchronize-panes` and `copy-mode -q`, which the guarded write needs. */
export const OLDEST_TMUX = "3.2";

const ABSENT =
  /^(can't find|no such|no current|no server running|server exited|lost server)|^error connecting.*No such file or directory|Connection (refused|reset)/;
const FORBIDDEN =
  /Operation not permitted|Permission denied|unsafe permissions|access not allowed|^couldn't create directory|^error creating/;

/** Runs the commands in one call. Undefined means that the server or the target does not exist. */
export async function tmux(context: Context, commands: TmuxCommand[], stdin?: string): Promise<string | undefined> {
  // Without -u, tmux mangles its output where the locale is not UTF-8.
  const { ok, stdout, stderr } = await context.tmux(["-u", ...toArguments(commands)], stdin);
  context.report.debug(`tmux ${commands.map((command) => command.join(" ")).join(" ; ")} -> ${ok ? "ok" : stderr}`);
  if (FORBIDDEN.test(stderr)) throw new Failure({ cause: "tmux-forbidden", quote: stderr });
  if (ok) return stdout;
  if (ABSENT.test(stderr)) return undefined;
  await checkTmuxVersion(context);
  throw new Failure({ cause: "tmux-failed", quote: stderr });
}

export interface Conditional {
  /** The pane that the condition is about. */
  target?: string;
  /** A format that expands to 1 if the commands may run. */
  condition: string;
  commands: TmuxCommand[];
  /** What runs first either way, and what runs instead. */
  before?: TmuxCommand[];
  otherwise?: TmuxCommand[];
  stdin?: string;
}

/** Tests the condition and runs the commands in one step of the server. Returns whether they ran. */
export async function tmuxIf(context: Context, { before = [], stdin, ...conditional }: Conditional): Promise<boolean> {
  const commands = [["display-message", "-p", "cwc-ran"], ...conditional.commands];
  return (
    (await tmux(context, [...before, ifShell({ ...conditional, commands })], stdin))?.includes("cwc-ran\n") ?? false
  );
}

export function ifShell({ target, condition, commands, otherwise }: Conditional): TmuxCommand {
  const scripts = [commands, ...(otherwise ? [otherwise] : [])].map(toScript);
  return ["if-shell", "-F", ...(target ? ["-t", target] : []), condition, ...scripts];
}

export async function checkTmuxVersion(context: Context): Promise<string> {
  const version = (await context.tmux(["-V"])).stdout.trim();
  const number = /^tmux (?:next-)?(\d+\.\d+)/.exec(version)?.[1];
  if (number && Bun.semver.order(`${number}.0`, `${OLDEST_TMUX}.0`) < 0) {
    throw new Failure({
      cause: "old-program",
      program: "tmux",
      version: number + (version.match(/\d([a-z])$/)?.[1] ?? ""),
      oldest: OLDEST_TMUX,
    });
  }
  return version;
}

export function tmuxPath(): string {
  const path = Bun.which("tmux");
  if (!path) throw new Failure({ cause: "missing-program", program: "tmux" });
  return path;
}

/** The `tmux` of a real context. */
export function runTmux(args: string[], stdin?: string): Promise<Ran> {
  // A server that this call starts must not keep the checkout as its folder, which may be deleted.
  return run([tmuxPath(), ...args], { stdin, cwd: "/" });
}
