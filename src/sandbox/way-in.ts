// Runs a project's code in a fresh copy of the checkout, which is the only way that the reviewer and the proofs run it.
// The copy is made and used inside Codex's sandbox.
import { mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { isatty } from "node:tty";
import { Failure, messageOf } from "../base/failure.ts";
import { listFolder, PRIVATE_FOLDER } from "../base/files.ts";
import { shellLine } from "../base/shell.ts";
import { LONGEST_RUN_MS } from "../base/timings.ts";
import { findCheckout } from "../git/checkout.ts";
import type { Variables } from "./access/environment.ts";
import { makeCopy } from "./copy.ts";
import { ifInReach } from "./disk.ts";
import NODE_PRELOAD from "./node-preload.cjs" with { type: "text" };
import { layOverCopy, PROOFS_VARIABLE, proofFolderIn } from "./proof-folder.ts";
import { deleteInBackground, isOlderThan } from "./scratch.ts";
import { COPY_VARIABLE, variablesFor } from "./variables.ts";

/** Names the scratch folder. The folder needs its own variable, because an rc file may overwrite `TMPDIR`. */
const SCRATCH_VARIABLE = "CODEX_PANE_SCRATCH";
/** Names the folder for persistent caches, in cases where the scratch folder itself does not persist. */
export const CACHE_VARIABLE = "CODEX_PANE_CACHE";

const IN_USE = "copy-";
const SPENT = "spent-";
/** With more spent copies than this, a run waits until they are deleted. */
const MOST_SPENT = 3;
/** On a Mac, the limit on processes would count all of the user's, and not only the sandbox's. */
const PROCESS_LIMIT = process.platform === "darwin" ? ":" : "ulimit -u 2000 || ulimit -p 2000";
/** Shell code that forbids a command core files, files of over 4 GB, and an unlimited number of processes. */
const LIMITS = `{ ulimit -c 0; ulimit -f 8000000; ${PROCESS_LIMIT}; } 2>/dev/null`;

/** Returns the shell prefix that runs a command in a copy. The command follows as one quoted word, or on stdin. */
export function wayIn(): string {
  return shellLine([process.execPath, "in-copy", "--"]);
}

/** Returns the argument list that runs `command` in a copy. `announcement` is printed once the copy is made. */
export function wayInFor(command: string, announcement: string): string[] {
  return [process.execPath, "in-copy", "--announce", announcement, "--", command];
}

/** Returns the variables that a sandbox's commands need, given the only folder in which they may write. */
export function scratchVariables(scratch: string): Record<string, string> {
  // Zsh writes its here-documents under TMPPREFIX, whatever TMPDIR is.
  return {
    TMPDIR: scratch,
    TMPPREFIX: join(scratch, "zsh"),
    [SCRATCH_VARIABLE]: scratch,
    [PROOFS_VARIABLE]: proofFolderIn(scratch),
  };
}

/** Runs the command at the root of a fresh copy of the current checkout, and returns its exit code. */
export async function runInCopy(command: string, onStart: () => void): Promise<number> {
  // A proof may itself begin with the `in-copy` prefix, in which case it is already running in a copy.
  if (process.env[COPY_VARIABLE]) return runShell(command, process.cwd(), process.env);

  const scratch = process.env[SCRATCH_VARIABLE] || tmpdir();
  const { folder, root, variables } = await prepare(scratch).catch((error: unknown) => {
    throw error instanceof Failure ? error : new Failure({ cause: "no-copy", scratch, quote: messageOf(error) });
  });
  // On Linux no process outlives a sandboxed command, so a run cannot delete its own copy in the background. Each run
  // deletes the copies of earlier runs instead, while its command is running.
  const copies = join(folder, "..");
  const spent = spentCopies(copies);
  const deleted = deleteInBackground(spent);
  onStart();
  const code = await runShell(command, root, variables);
  ifInReach(() => renameSync(folder, join(copies, basename(folder).replace(IN_USE, SPENT))));
  if (spent.length > MOST_SPENT) await deleted;
  return code;
}

async function prepare(scratch: string): Promise<{ folder: string; root: string; variables: Variables }> {
  const original = (await findCheckout()).root;
  // The copies go in a subfolder, because Codex puts read-only stubs at the top of a writable folder.
  const copies = join(realpathSync(scratch), "codex-pane-copies");
  mkdirSync(copies, { recursive: true, mode: PRIVATE_FOLDER });
  // The scratch folder may be inside the checkout. This tag keeps the existing copies out of each new copy.
  writeFileSync(join(copies, "CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n");
  const folder = mkdtempSync(join(copies, IN_USE));
  const temporary = join(folder, "codex-pane-tmp");
  mkdirSync(temporary);
  const copy = await makeCopy(original, join(folder, basename(original)));
  layOverCopy(scratch, copy);
  const cache = process.env[CACHE_VARIABLE] || join(copies, "cache");
  const variables = variablesFor(copy, { temporary, cache }, process.env);
  const preload = join(folder, ".node-preload.cjs");
  writeFileSync(preload, NODE_PRELOAD);
  const NODE_OPTIONS = `--require ${JSON.stringify(preload)} ${variables.NODE_OPTIONS ?? ""}`.trim();
  return { folder, root: copy.root, variables: { ...variables, NODE_OPTIONS } };
}

/** Lists the copies left by runs that have ended or were killed. */
function spentCopies(copies: string): string[] {
  const isSpent = (name: string): boolean =>
    name.startsWith(SPENT) || (name.startsWith(IN_USE) && isOlderThan(join(copies, name), LONGEST_RUN_MS));
  return listFolder(copies)
    .filter(isSpent)
    .map((name) => join(copies, name));
}

function runShell(command: string, cwd: string, env: Variables): Promise<number> {
  const shell = Bun.which("bash") ?? "/bin/sh";
  const argv = ["/bin/sh", "-c", `${LIMITS}; exec "$@" 2>&1`, "sh", shell, "-c", "--", command, basename(shell)];
  // Do not pass on a terminal as stdin, because a test runner would then wait for file changes.
  return Bun.spawn(argv, { cwd, env, stdio: [isatty(0) ? "ignore" : "inherit", "inherit", "inherit"] }).exited;
}
