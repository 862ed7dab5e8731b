// How a change that is too large for one round is taken a part at a time.
import { problemOf } from "../../base/failure.ts";
import type { Problem } from "../../base/problems.ts";
import type { FilePatch } from "./hunks.ts";
import { MOST_BYTES, MOST_FILES, refuseIfOver } from "./limit.ts";

/** So that the command can still be read. */
const MOST_PATHS = 100;

/** Files and folders that hold some of the `wanted` patches, and fit one round. None if the whole change fits. */
export function nextPart(all: FilePatch[], wanted: FilePatch[]): { part: string[]; obstacle?: Problem } {
  if (wanted.length === 0 || fits(all)) return { part: [] };
  const part: string[] = [];
  let taken = new Set<FilePatch>();
  const inside = Map.groupBy(
    all.flatMap((patch) => placesOf(patch.path).map((place) => ({ place, patch }))),
    ({ place }) => place,
  );
  const withPlace = (place: string): Set<FilePatch> =>
    taken.union(new Set(inside.get(place)?.map(({ patch }) => patch)));

  for (const patch of wanted.filter((each) => fits([each]))) {
    if (taken.has(patch)) continue;
    const place = placesOf(patch.path).find((each) => fits([...withPlace(each)]));
    if (!place || part.length >= MOST_PATHS) break;
    part.push(place, ...(patch.renamedFrom ? [patch.renamedFrom] : []));
    taken = withPlace(place);
  }
  try {
    if (part.length === 0)
      refuseIfOver(
        "bytes",
        wanted.map(({ path, bytes }) => [path, bytes]),
      );
    return { part };
  } catch (error) {
    return { part, obstacle: problemOf(error) };
  }
}

function fits(patches: FilePatch[]): boolean {
  const shown = patches.filter(({ bytes }) => bytes > 0);
  return shown.length <= MOST_FILES && shown.reduce((total, { bytes }) => total + bytes, 0) <= MOST_BYTES;
}

/** The file's folders, outermost first, and then the file. */
function placesOf(path: string): string[] {
  return path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
}
