// Runs a command that a model wrote, in Codex's sandbox and with the reviewer's confinement. No model is called.
import { AS_IF_IN_TMUX } from "../base/login-shell.ts";
import { findSecrets } from "../git/secrets.ts";
import { chosenHome } from "./config.ts";
import { scratchFolder } from "./confinement.ts";
import { saveDenied } from "./denied.ts";
import { startCommand } from "./launch.ts";
import { endOrphans } from "./orphans.ts";
import { MarkedOutput } from "./output.ts";

export type ConfinedResult =
  | { is: "exited"; code: number; output: string }
  | { is: "timed-out"; output: string }
  /** The sandbox or the copy did not start, and the output says why. */
  | { is: "not-run"; output: string };

export interface ConfinedOptions {
  timeoutMs: number;
  /** Much output is cut. If the command printed this text, what is kept has it. */
  shows?: string;
  /** The commit that the change starts from, by default HEAD. A secret that it has unchanged is not hidden. */
  start?: string | null;
}

const LONGEST_COMMAND = 16_000;

/**
 * Inside the sandbox. The command gets none of the caller's variables, which may hold keys. The marks tell its output
 * from that of the rc files, and its exit code from the sandbox's own. Our stdout is a socket, to which Node cannot
 * write in the sandbox, so `cat` gives the command a real pipe. Arguments: mark, scratch folder, command.
 */
const INSIDE = `{ echo "$1 start"
ulimit -f 200000; ulimit -c 0; { ulimit -u 2000 || ulimit -p 2000; } 2>/dev/null
env -i PATH="$PATH" HOME="$HOME" LANG="\${LANG:-C.UTF-8}" TMPDIR="$2" CODEX_PANE_REVIEWER=1 /bin/sh -c "$3" </dev/null
printf '\\n%s exit %s\\n' "$1" $?; } 2>&1 | cat`;

/**
 * Outside. When its stdin closes, which happens when we are done, out of time or killed, it ends the sandbox and all of
 * its own process group. Arguments: scratch folder, command.
 */
const KEEPER = `scratch=$1; shift
"$@" </dev/null 2>&1 &
exec >/dev/null 2>&1
read -r _
kill -9 $! "-$!"; wait
chmod -R u+rwx "$scratch"; rm -rf "$scratch"
kill -9 0`;

export async function runConfined(root: string, command: string, options: ConfinedOptions): Promise<ConfinedResult> {
  if (command.length > LONGEST_COMMAND || command.includes("\0"))
    return { is: "not-run", output: "It is no usable shell command." };
  const mark = crypto.randomUUID();
  const scratch = scratchFolder(mark);
  const argv = ["/bin/sh", "-c", INSIDE, "sh", mark, scratch, command];
  const denied = saveDenied((await findSecrets(root, options.start)).denied);
  const sandboxed = startCommand({ is: "sandbox", root, scratch, denied, argv }, chosenHome(), AS_IF_IN_TMUX);
  const keeper = Bun.spawn(["/bin/sh", "-c", KEEPER, "sh", scratch, ...sandboxed], {
    cwd: root,
    stdin: "pipe",
    stderr: "ignore",
    detached: true,
  });
  // The keeper deletes the scratch folder after we are gone.
  keeper.unref();

  const [result] = await Promise.all([readResult(keeper.stdout, mark, options), endOrphans()]);
  await keeper.stdin.end();
  return result;
}

async function readResult(
  stdout: ReadableStream<Uint8Array>,
  mark: string,
  { timeoutMs, shows }: ConfinedOptions,
): Promise<ConfinedResult> {
  const reader = stdout.getReader();
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    void reader.cancel();
  }, timeoutMs);
  const decoder = new TextDecoder();
  const output = new MarkedOutput(mark, shows);
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    output.add(decoder.decode(chunk.value, { stream: true }));
    if (output.code !== undefined) break;
  }
  clearTimeout(timer);
  await reader.cancel();

  const { code, hasStarted, text } = output;
  if (code !== undefined) return { is: "exited", code, output: text };
  if (isLate) return { is: "timed-out", output: hasStarted ? text : "" };
  const what = hasStarted ? "was ended before the command was" : "did not start";
  return { is: "not-run", output: `Codex's sandbox ${what}.\n${text}` };
}
