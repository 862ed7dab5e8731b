// Runs a command that a model wrote, in Codex's sandbox and with the reviewer's confinement. No model is called.
import { AS_IF_IN_TMUX } from "../base/login-shell.ts";
import { PROOF_MS } from "../base/timings.ts";
import { chosenHome } from "./config.ts";
import { scratchFolder } from "./confinement.ts";
import { startCommand } from "./launch.ts";
import { endOrphans } from "./orphans.ts";

/** `code` is undefined if the command did not start, or did not run to its end. */
export interface ConfinedResult {
  code?: number;
  output: string;
}

const MOST_OUTPUT_BYTES = 1 << 20;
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

export async function runConfined(root: string, command: string): Promise<ConfinedResult> {
  if (command.length > LONGEST_COMMAND || command.includes("\0")) return { output: "It is no usable shell command." };
  const mark = crypto.randomUUID();
  const scratch = scratchFolder(mark);
  const argv = ["/bin/sh", "-c", INSIDE, "sh", mark, scratch, command];
  const sandboxed = startCommand({ is: "sandbox", root, scratch, argv }, chosenHome(), AS_IF_IN_TMUX);
  const keeper = Bun.spawn(["/bin/sh", "-c", KEEPER, "sh", scratch, ...sandboxed], {
    cwd: root,
    stdin: "pipe",
    stderr: "ignore",
    detached: true,
  });

  const tidied = endOrphans();
  const reader = keeper.stdout.getReader();
  const timer = setTimeout(() => reader.cancel(), PROOF_MS);
  const decoder = new TextDecoder();
  let text = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    text += decoder.decode(chunk.value, { stream: true });
    const hasEnded = text.endsWith("\n") && text.includes(`\n${mark} exit `);
    if (hasEnded || text.length > MOST_OUTPUT_BYTES) break;
  }
  clearTimeout(timer);
  await Promise.all([reader.cancel(), keeper.stdin.end(), keeper.exited, tidied]);

  const [before = "", started] = text.split(`${mark} start\n`);
  if (started === undefined) return { output: `Codex's sandbox did not start.\n${before}` };
  const [output = "", code] = started.split(`\n${mark} exit `);
  if (code !== undefined) return { code: Number.parseInt(code, 10), output };
  return { output: `${output.slice(0, 2000)}\n[It was ended at its limit of time or output.]` };
}
