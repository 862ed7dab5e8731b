// One digest of a whole change, which a commit, a squash or a rebase leaves as it is. Receipts store it, so the way in
// which it is made, `patchId` included, is part of their format.
import { readBlobs } from "../../git/objects.ts";
import type { ScratchRepository } from "../../git/scratch.ts";
import { blobOf } from "../../git/versions.ts";
import type { FilePatch } from "./hunks.ts";

export async function digestOf(scratch: ScratchRepository, patches: FilePatch[]): Promise<string> {
  const places = await placesOf(scratch, patches);
  const files = patches.map((patch) => JSON.stringify([patch.path, patch.patchId, places.get(patch) ?? []]));
  return Bun.CryptoHasher.hash("sha256", files.sort().join("\n"), "hex");
}

/**
 * For each hunk, how often its old lines and their context occur earlier in the file. That tells two places that look
 * alike apart, and unlike a line number it stays the same when the base gains other lines.
 */
async function placesOf(scratch: ScratchRepository, patches: FilePatch[]): Promise<Map<FilePatch, number[]>> {
  const edits = patches
    .map((patch) => ({ patch, before: blobOf(patch.before), after: blobOf(patch.after), places: [] as number[] }))
    .filter(({ before, after }) => before && after);
  const ids = edits.flatMap(({ before }) => before ?? []);
  const [blobs, diff] = await Promise.all([
    readBlobs(scratch.repository, ids, Number.MAX_SAFE_INTEGER),
    scratch.diff(edits, { findRenames: false }),
  ]);
  let edit: (typeof edits)[number] | undefined;
  let lines: string[] = [];
  for (const { bytes } of diff) {
    const [, index, start, length = 1] =
      /^(?:diff --git a\/(\d+)|@@ -(\d+)(?:,(\d+))?)/.exec(bytes.toString("latin1", 0, 80)) ?? [];
    if (index) {
      edit = edits[Number(index)];
      const old = blobs.get(edit?.before ?? "");
      lines = old?.start.toString("latin1").split("\n") ?? [];
    } else if (start) edit?.places.push(copiesBefore(lines, Number(start) - 1, Number(length)));
  }
  return new Map(edits.map(({ patch, places }) => [patch, places]));
}

function copiesBefore(lines: string[], start: number, length: number): number {
  const wanted = lines.slice(start, start + length);
  let copies = 0;
  for (let at = 0; at < start; at++) {
    if (lines[at] === wanted[0] && wanted.every((line, offset) => lines[at + offset] === line)) copies++;
  }
  return copies;
}
