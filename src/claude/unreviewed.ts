import { linesSince, pathsSince, type Status } from "../git/changes.ts";
import { linesOf, type Marker, stampOf } from "./marker.ts";
import { isIgnored, isSensitive } from "./paths.ts";

/** Counting stops here, far past any threshold, so that a huge untracked folder costs little. */
const MOST_FILES = 200;

export interface Unreviewed {
  files: number;
  lines: number;
  /** A changed path that is security-sensitive. */
  sensitive?: string;
}

/** What has changed since the marker, docs and white space aside. */
export async function measureUnreviewed(root: string, marker: Marker, status: Status): Promise<Unreviewed> {
  const reviewed = new Map(Object.entries(marker.files));
  const untracked = new Set(status.untracked);
  const candidates = [...new Set([...(await pathsSince(root, marker.head, status)), ...reviewed.keys()])];
  const paths = candidates.filter((path) => !isIgnored(path));
  const isKnownToGit = (path: string): boolean =>
    marker.head !== undefined && !reviewed.has(path) && !untracked.has(path);
  const tracked = await linesSince(root, marker.head ?? "", paths.filter(isKnownToGit));

  const total: Unreviewed = { files: 0, lines: 0 };
  for (const path of paths) {
    const before = reviewed.get(path);
    if (before && before.stamp === stampOf(root, path)) continue;
    const lines = isKnownToGit(path) ? (tracked.get(path) ?? 0) : distance(before?.lines ?? [], linesOf(root, path));
    if (lines === 0) continue;
    total.files++;
    total.lines += lines;
    if (isSensitive(path)) total.sensitive ??= path;
    if (total.files === MOST_FILES) break;
  }
  return total;
}

/** Lines added and removed. Lines that only moved count as one. */
function distance(before: number[], after: number[]): number {
  const balance = new Map<number, number>();
  for (const line of before) balance.set(line, (balance.get(line) ?? 0) - 1);
  for (const line of after) balance.set(line, (balance.get(line) ?? 0) + 1);
  const changed = balance.values().reduce((sum, difference) => sum + Math.abs(difference), 0);
  return changed || Number(!Bun.deepEquals(before, after));
}
