// Folders in TMPDIR. A call that is killed cannot remove its own, so each is named for its process, and a later call
// sweeps those whose process is gone.
import { existsSync, lstatSync, mkdtempSync, readlinkSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { errorCodeOf, listFolder, removeFolder } from "./files.ts";
import { checksum } from "./text.ts";
import { FOREIGN_FOLDER_MS } from "./timings.ts";

const NAME = /^codex-pane-([0-9a-f]{8})-(\d+)-\w{6}$/;
const PID_NAMESPACE = "/proc/self/ns/pid";

/** The caller removes it. */
export function makeTemporaryFolder(): string {
  const here = processTable();
  for (const name of listFolder(tmpdir())) {
    const [, table, pid] = NAME.exec(name) ?? [];
    if (table) sweep(join(tmpdir(), name), table === here ? Number(pid) : undefined);
  }
  return mkdtempSync(join(tmpdir(), `codex-pane-${here}-${process.pid}-`));
}

/** A container or a sandbox may share TMPDIR, and its process ids mean nothing here. */
function processTable(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : "";
  return checksum(hostname() + namespace).slice(0, 8);
}

/** With no `pid`, the folder's process cannot be asked for, and only its age tells. */
function sweep(folder: string, pid: number | undefined): void {
  try {
    const { uid, mtimeMs } = lstatSync(folder);
    const isLeft = pid === undefined ? Date.now() - mtimeMs > FOREIGN_FOLDER_MS : isGone(pid);
    if (isLeft && uid === process.getuid?.()) removeFolder(folder);
  } catch {
    // Another call is sweeping the same folder.
  }
}

function isGone(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCodeOf(error) === "ESRCH";
  }
}
