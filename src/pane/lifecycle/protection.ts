// What a launch must hide and ignore. A running Codex cannot take on more, so it is relaunched when this changes.
import { existsSync, statSync } from "node:fs";
import { checksum } from "../../base/text.ts";
import { readAccess } from "../../codex/access-record.ts";
import { projectConfigFolder } from "../../codex/config.ts";
import { isOutdated } from "../../codex/denied.ts";
import { scratchFolder, supportFolder } from "../../codex/folders.ts";
import { touchHome } from "../../codex/home.ts";
import { callerSettings, type Sandbox } from "../../codex/launch.ts";
import { findSecrets } from "../../git/secrets.ts";
import { readAllowed } from "../../sandbox/access/allow.ts";
import { hasNewEntries } from "../../sandbox/access/file-rules.ts";
import type { Observation } from "../observe/observation.ts";
import { launchOf } from "../observe/tags.ts";

export interface Protection {
  /** The checkout's secrets. */
  denied: string[];
  /** Whether the checkout has a `.codex/` folder, which Codex must ignore. */
  restricted: boolean;
  /** A digest of all else that shapes the sandbox. Undefined under `--sandbox config`, which has no sandbox of ours. */
  environment?: string;
}

export async function protectionFor(root: string, sandbox: Sandbox, start?: string | null): Promise<Protection> {
  if (sandbox === "config") return { denied: [], restricted: false };
  const restricted = projectConfigFolder(root) !== undefined;
  // The sandbox and the instructions name our executable, and another build of it may have other rules.
  const executable = [process.execPath, statSync(process.execPath, { throwIfNoEntry: false })?.mtimeMs];
  const environment = checksum(JSON.stringify([restricted, executable, readAllowed(callerSettings().allow)]));
  return { denied: await findSecrets(root, start), restricted, environment };
}

/** Whether the pane's Codex was started with less protection than it needs now, as by an earlier release. */
export function lacksProtection({ origin, home, repo }: Observation, { denied, environment }: Protection): boolean {
  const launch = launchOf(origin);
  if (!launch || environment === undefined) return false;
  return (
    launch.environment !== environment ||
    isOutdated(launch.denied, denied) ||
    !(home && touchHome(home) && readAccess(supportFolder(repo)) && existsSync(scratchFolder(repo)))
  );
}

/** Whether a folder that the sandbox hides entry by entry, as on a Mac, has gained an entry since the launch. */
export function exposesNewFiles({ repo }: Observation): boolean {
  return hasNewEntries(readAccess(supportFolder(repo))?.listings ?? {});
}
