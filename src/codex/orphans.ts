// On Linux, Codex's sandbox is bwrap. If that is killed just as it starts, its child waits for a go-ahead for ever, and
// as the first process of a namespace it ignores every signal but SIGKILL.
import { existsSync, realpathSync } from "node:fs";
import { run } from "../base/run.ts";
import { scratchRoot } from "./confinement.ts";

const COLUMNS = ["-o", "pid=", "-o", "pgid=", "-o", "stat=", "-o", "args="];
/** The command line of bwrap, or of the launcher that Codex starts it with. */
const SANDBOX = /^(\/.*\/)?(bwrap|codex-linux-sandbox) --/;

/** Ends what is left of the sandboxes that we started, which are those with a scratch folder of ours. */
export async function endOrphans(): Promise<void> {
  if (process.platform !== "linux" || !existsSync(scratchRoot()) || !Bun.which("ps")) return;
  // In another locale, ps would print no accent of a path.
  const { stdout } = await run(["ps", "-A", "-ww", ...COLUMNS], { env: { LC_ALL: "C.UTF-8" } });
  for (const pid of orphansIn(stdout, realpathSync(scratchRoot()))) {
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
