import { Failure } from "../../base/failure.ts";

export const MOST_FILES = 1000;
export const MOST_BYTES = 2_000_000;
/** A deleted file that is larger is named, and not shown. */
export const MOST_SHOWN_DELETED = 65_536;
/** Git takes about six times a file's size in memory to compare two versions of it. */
export const MOST_COMPARED = 20_000_000;

const MOST_NAMED = 5;

/** Refuses a scope whose files, or bytes of patch, add up to more than the limit. */
export function refuseIfOver(over: "files" | "bytes", amounts: [path: string, amount: number][]): void {
  const limit = over === "files" ? MOST_FILES : MOST_BYTES;
  let total = sum(amounts);
  if (total <= limit) return;

  const largest = [...Map.groupBy(amounts, ([path]) => groupOf(path, over))]
    .map(([group, members]) => ({ path: narrowest(group, members), amount: sum(members) }))
    .sort((a, b) => b.amount - a.amount);
  const exclude: string[] = [];
  for (const { path, amount } of largest) {
    if (total <= limit) break;
    exclude.push(path);
    total -= amount;
  }
  throw new Failure({ cause: "too-large", over, largest: largest.slice(0, MOST_NAMED), exclude });
}

/** A top-level folder. Files at the top count one by one for their bytes, and by their ending for their number. */
function groupOf(path: string, over: "files" | "bytes"): string {
  if (path.includes("/")) return path.slice(0, path.indexOf("/") + 1);
  return over === "bytes" ? path : `:(glob)*${/\.\w+$/.exec(path)?.[0] ?? ""}`;
}

/** The deepest folder that holds all of a group. */
function narrowest(group: string, members: [string, number][]): string {
  if (!group.endsWith("/")) return group;
  let folder = members[0]?.[0] ?? group;
  for (const [path] of members) {
    while (!path.startsWith(folder) || (members.length > 1 && !folder.endsWith("/"))) {
      folder = folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
    }
  }
  return folder;
}

function sum(amounts: [string, number][]): number {
  return amounts.reduce((total, [, amount]) => total + amount, 0);
}
