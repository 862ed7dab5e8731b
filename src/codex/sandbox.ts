// Runs a command that a model wrote as the reviewer would: in Codex's sandbox, in a copy. No model is called.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { errorCodeOf } from "../base/files.ts";
import { AS_IF_IN_TMUX } from "../base/login-shell.ts";
import { LEFT_OVER_MS } from "../base/timings.ts";
import { findSecrets } from "../git/secrets.ts";
import type { ProofFile } from "../sandbox/proof-files.ts";
import { startProofFolder } from "../sandbox/proof-folder.ts";
import { DELETE_FOLDERS, sweep, useCache } from "../sandbox/scratch.ts";
import { wayInFor } from "../sandbox/way-in.ts";
import { chosenHome } from "./config.ts";
import { saveDenied } from "./denied.ts";
import { proofsFolder } from "./folders.ts";
import { callerSettings, startCommand } from "./launch.ts";
import { endDetachedChildren, endOrphans } from "./orphans.ts";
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
  /** The proof files to lay over the copy. */
  files?: ProofFile[];
}

const LONGEST_COMMAND = 16_000;

/** On Linux, Codex mounts something read-only over these names in each writable folder. */
const MOUNT_POINTS = [".git", ".codex", ".agents", ".aws"];

/**
 * Inside the sandbox. The mark tells the command's exit code from the sandbox's own. Our stdout is a socket, to which
 * Node cannot write in the sandbox, so `cat` gives the command a real pipe. Arguments: mark, the way in.
 */
const INSIDE = `mark=$1; shift
{ "$@" </dev/null; printf '\\n%s exit %s\\n' "$mark" $?; } 2>&1 | cat`;

/**
 * Outside. When its stdin closes, which happens when we are done, out of time or killed, it ends the sandbox and all of
 * its own process group. It moves the scratch folder out of a survivor's reach before it deletes that, and does so
 * twice, since Codex's launcher makes the folder anew for a lock as it ends. Arguments: scratch folder, command.
 */
const KEEPER = `scratch=$1; shift
"$@" </dev/null 2>&1 &
exec >/dev/null 2>&1
read -r _
kill -9 $! "-$!"; wait
set -- "$scratch.ended"
for pause in 0 2; do
sleep $pause; mv "$scratch" "$1"
${DELETE_FOLDERS}
done
kill -9 0`;

export async function runConfined(root: string, command: string, options: ConfinedOptions): Promise<ConfinedResult> {
  if (command.length > LONGEST_COMMAND || command.includes("\0"))
    return { is: "not-run", output: "It is no usable shell command." };
  const mark = crypto.randomUUID();
  const folder = join(proofsFolder(), mark.slice(0, 8));
  sweep(proofsFolder(), "", LEFT_OVER_MS);
  const cache = useCache(root);
  makeMountPoints(cache);
  const argv = ["/bin/sh", "-c", INSIDE, "sh", mark, ...wayInFor(command, `${mark} start`)];
  const denied = saveDenied(await findSecrets(root, options.start));
  const folders = { scratch: join(folder, "scratch"), support: join(folder, "support"), home: join(folder, "home") };
  if (options.files?.length) startProofFolder(folders.scratch, "proof", options.files);
  const start = { is: "proof", root, ...callerSettings(), ...folders, cache, denied, argv } as const;
  const sandboxed = startCommand(start, chosenHome(), AS_IF_IN_TMUX);
  const keeper = Bun.spawn(["/bin/sh", "-c", KEEPER, "sh", folder, ...sandboxed], {
    cwd: root,
    stdin: "pipe",
    stderr: "ignore",
    detached: true,
  });
  // The keeper deletes the scratch folder after we are gone.
  keeper.unref();

  const [result] = await Promise.all([readResult(keeper.stdout, mark, options), endOrphans()]);
  await keeper.stdin.end();
  await endDetachedChildren(folder);
  return result;
}

/** A sandbox removes those that it has had to make, even while another one that shares the folder is mounting them. */
function makeMountPoints(folder: string): void {
  for (const name of MOUNT_POINTS) {
    try {
      mkdirSync(join(folder, name));
    } catch (error) {
      if (errorCodeOf(error) !== "EEXIST") throw error;
    }
  }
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
  const what = hasStarted ? "The sandbox ended before the command did." : "The sandbox or the copy did not start.";
  return { is: "not-run", output: `${what}\n${text}` };
}
