// Limits the size of one round. A larger change is refused, or is reviewed one part at a time.
import { Failure } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";

/** A file and the size of its patch. A file with zero bytes is only named, and does not count towards the limits. */
interface Sized {
  path: string;
  renamedFrom?: string;
  bytes: number;
}

type Measure = "files" | "bytes";
type Amount = [path: string, amount: number];

const MOST_FILES = 1000;
export const MOST_BYTES = 2_000_000;
/** A deleted file with more bytes than this is named to the reviewer, but its content is not shown. */
export const MOST_SHOWN_DELETED = 65_536;
/** Git takes about six times a file's size in memory to compare two versions of it. */
export const MOST_COMPARED = 20_000_000;

const MOST_NAMED = 5;
/** Limits the paths in one part, so that the command that reviews the part stays readable. */
const MOST_PATHS = 100;

/** Refuses a scope whose files, or bytes of patch, add up to more than the limit. */
export function refuseIfOver(over: Measure, amounts: Amount[]): void {
  const problem = excessOf(over, amounts);
  if (problem) throw new Failure(problem);
}

/** Returns the reason why these patches do not fit in one round, or undefined if they fit. */
export function tooLarge(patches: Sized[]): Problem | undefined {
  const bytes = patches.map(({ path, bytes }): Amount => [path, bytes]);
  const files = patches.map(({ path, bytes }): Amount => [path, Number(bytes > 0)]);
  return excessOf("bytes", bytes) ?? excessOf("files", files);
}

/**
 * Picks files and folders that contain some of the `wanted` patches and together fit in one round. The part is empty if
 * the whole change fits.
 */
export function nextPart(all: Sized[], wanted: Sized[]): { part: string[]; obstacle?: Problem } {
  if (wanted.length === 0 || fits(all)) return { part: [] };
  const part: string[] = [];
  let taken = new Set<Sized>();
  const withPlace = (place: string): Set<Sized> =>
    taken.union(new Set(all.filter(({ path }) => path === place || path.startsWith(`${place}/`))));

  for (const patch of wanted.filter((each) => fits([each]))) {
    if (taken.has(patch)) continue;
    const place = placesOf(patch.path).find((each) => fits([...withPlace(each)]));
    if (!place || part.length >= MOST_PATHS) break;
    part.push(place, ...(patch.renamedFrom ? [patch.renamedFrom] : []));
    taken = withPlace(place);
  }
  return { part, obstacle: part.length === 0 ? tooLarge(wanted) : undefined };
}

function fits(patches: Sized[]): boolean {
  const shown = patches.filter(({ bytes }) => bytes > 0);
  return shown.length <= MOST_FILES && shown.reduce((total, { bytes }) => total + bytes, 0) <= MOST_BYTES;
}

/** Lists the folders that contain the file, outermost first, followed by the file itself. */
function placesOf(path: string): string[] {
  return path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
}

function excessOf(over: Measure, amounts: Amount[]): Problem | undefined {
  const limit = over === "files" ? MOST_FILES : MOST_BYTES;
  let total = sum(amounts);
  if (total <= limit) return undefined;

  const largest = [...Map.groupBy(amounts, ([path]) => groupOf(path, over))]
    .map(([group, members]) => ({ path: narrowest(group, members), amount: sum(members) }))
    .sort((a, b) => b.amount - a.amount);
  const exclude: string[] = [];
  for (const { path, amount } of largest) {
    if (total <= limit) break;
    exclude.push(path);
    total -= amount;
  }
  return { cause: "too-large", over, largest: largest.slice(0, MOST_NAMED), exclude };
}

/**
 * Returns the group that a path is counted in, which is its top-level folder. A file in the root is its own group when
 * bytes are counted, and is grouped by its extension when files are counted.
 */
function groupOf(path: string, over: Measure): string {
  if (path.includes("/")) return path.slice(0, path.indexOf("/") + 1);
  return over === "bytes" ? path : `:(glob)*${/\.\w+$/.exec(path)?.[0] ?? ""}`;
}

/** Returns the deepest folder that contains all members of a group, or the file itself if a folder has only one. */
function narrowest(group: string, members: Amount[]): string {
  if (!group.endsWith("/")) return group;
  let folder = members[0]?.[0] ?? group;
  for (const [path] of members) {
    while (!path.startsWith(folder) || (members.length > 1 && !folder.endsWith("/"))) {
      folder = folder.slice(0, folder.lastIndexOf("/", folder.length - 2) + 1);
    }
  }
  return folder;
}

function sum(amounts: Amount[]): number {
  return amounts.reduce((total, [, amount]) => total + amount, 0);
}
