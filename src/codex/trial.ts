// Codex starts even if its sandbox cannot, and opens the whole network if its proxy is off. So every launch first runs
// one command in the sandbox, and looks at what that command could reach.
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { listFolder, readOrEmpty } from "../base/files.ts";
import { run } from "../base/run.ts";
import { lastLines, oneLine, shorten } from "../base/text.ts";
import { PROBE_MS } from "../base/timings.ts";
import type { Variables } from "../sandbox/access/environment.ts";
import { SYSTEM_HOME } from "./config.ts";
import { PROFILE } from "./profile.ts";

export type Trial = { is: "sound"; hasPrivateNetwork: boolean } | { is: "failed"; cause: string };

const NETWORK_NAMESPACE = "/proc/self/ns/net";
const SANDBOX_FAILED = "The sandbox does not work:";

export function sandboxCommand(root: string, settings: string[], argv: string[]): string[] {
  const flags = settings.flatMap((setting) => ["-c", setting]);
  return ["codex", "sandbox", "-P", PROFILE, ...flags, "-C", root, "--", ...argv];
}

export async function trySandbox(root: string, settings: string[], denied: string[], env: Variables): Promise<Trial> {
  const findLeak = `find "$@" -type f -exec grep -l '' {} + 2>/dev/null | sed 's/^/readable: /; q'`;
  const script = `${findLeak}; readlink ${NETWORK_NAMESPACE}; echo started`;
  const command = sandboxCommand(root, settings, ["/bin/sh", "-c", script, "sh", ...denied]);
  const { stdout, stderr } = await run(command, { env, timeout: PROBE_MS });
  if (!/^started$/m.test(stdout)) return { is: "failed", cause: lastLines(stderr || stdout, 6) || "it gave no cause" };
  const leak = /^readable: (.*)/m.exec(stdout)?.[1];
  if (leak) return { is: "failed", cause: `it let a denied file be read: ${leak}` };
  const inside = /^net:\[\d+\]$/m.exec(stdout)?.[0];
  return { is: "sound", hasPrivateNetwork: inside !== undefined && inside !== readlinkSync(NETWORK_NAMESPACE) };
}

/** A loopback needs Linux, and Codex's proxy, which leads out if an administrator has allowed it any host. */
export function mayHaveLoopback(): boolean {
  const files = [SYSTEM_HOME, join(SYSTEM_HOME, "rules")].flatMap((folder) =>
    listFolder(folder).map((name) => join(folder, name)),
  );
  return process.platform === "linux" && !files.some((file) => /domains\b|network_rule/.test(readOrEmpty(file)));
}

/** The line by which a failed launch tells its caller, who reads the pane, that the sandbox was the cause. */
export function describeSandboxFault(cause: string): string {
  return `${SANDBOX_FAILED} ${shorten(oneLine(cause), 400)}`;
}

export function sandboxFaultIn(lastWords: string): string | undefined {
  return lastWords.split(SANDBOX_FAILED)[1]?.split("\n")[0]?.trim();
}
