// Ends the processes that a sandbox of ours has left behind.
import { basename, dirname } from "node:path";
import { realPathOf, stateFolder } from "../base/files.ts";
import { run, utf8Locale } from "../base/run.ts";
import { COPY_VARIABLE } from "../sandbox/variables.ts";

const COLUMNS = ["-o", "pid=", "-o", "pgid=", "-o", "stat=", "-o", "args="];
/** The command line of bwrap, or of the launcher that Codex starts it with. */
const SANDBOX = /^(\/.*\/)?(bwrap|codex-linux-sandbox) --/;

/**
 * On Linux, Codex's sandbox is bwrap. If that is killed just as it starts, its child waits for a go-ahead for ever, and
 * ignores every signal but SIGKILL. The sandboxes that we started are those that name our state folder.
 */
export async function endOrphans(): Promise<void> {
  const state = realPathOf(stateFolder());
  if (process.platform === "linux" && state) kill(orphansIn(await listProcesses("-A", "-ww", ...COLUMNS), state));
}

/**
 * A Mac has no process namespace, so a child that detaches itself outlives its sandbox. Such a child is known by the
 * variable that names its copy, which lies in `folder`.
 */
export async function endDetachedChildren(folder: string): Promise<void> {
  if (process.platform !== "darwin") return;
  const marker = ` ${COPY_VARIABLE}=${realPathOf(dirname(folder))}/${basename(folder)}/`;
  const lines = (await listProcesses("axeww", "-o", "pid=", "-o", "command=")).split("\n");
  kill(lines.filter((line) => line.includes(marker)).map((line) => Number.parseInt(line, 10)));
}

async function listProcesses(...flags: string[]): Promise<string> {
  // In another locale, ps would print no accent of a path.
  return Bun.which("ps") ? (await run(["ps", ...flags], { env: { LC_ALL: utf8Locale() } })).stdout : "";
}

function kill(pids: number[]): void {
  for (const pid of pids.filter((each) => each > 1)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // Another call was first.
    }
  }
}

/**
 * `listing` is the output of `ps`. A sandbox that is in use has a living leader of its process group. The trial sandbox
 * that comes before each real one names no folder, so it is known by the launcher that waits for it in the same group.
 */
export function orphansIn(listing: string, scratch: string): number[] {
  const rows = [...listing.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)];
  const living = rows.map(([, pid, group, args = ""]) => ({ pid: Number(pid), group: Number(group), args }));
  const pids = new Set(living.map(({ pid }) => pid));
  const orphans = living.filter(({ group, args }) => SANDBOX.test(args) && !pids.has(group));
  const ourGroups = new Set(orphans.filter(({ args }) => args.includes(`${scratch}/`)).map(({ group }) => group));
  return orphans.filter(({ group }) => ourGroups.has(group)).map(({ pid }) => pid);
}
