// The hook's memory of what was last reviewed: one file in the git directory, which may be deleted at any time.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { readOwnJson, writeAtomically } from "../base/files.ts";
import { asObject, isObject } from "../base/json.ts";
import { log } from "../base/output.ts";
import { readWorkingFile, type Status } from "../git/changes.ts";
import type { Checkout } from "../git/checkout.ts";

const NAME = "codex-pane-reviewed.json";

export interface Marker {
  /** The commit that changes are measured from. */
  head?: string;
  /** The files that differed from it when they were reviewed. Their text is not kept: some are secrets. */
  files: Record<string, { stamp: string; lines: number[] }>;
  /** Set once the hook has spoken of the present batch, to the commit that HEAD then was. */
  spokeAt?: string;
}

export function readMarker({ gitDir = "" }: Checkout): Marker | undefined {
  const marker = asObject(readOwnJson(join(gitDir, NAME)));
  return isObject(marker.files) ? (marker as unknown as Marker) : undefined;
}

export function writeMarker({ gitDir = "" }: Checkout, marker: Marker): void {
  writeAtomically(join(gitDir, NAME), JSON.stringify(marker));
}

/** Notes the files as a review finds them. The function returned records them as reviewed. */
export function noteReview(checkout: Checkout, { head, dirty }: Status): () => void {
  const { root } = checkout;
  const files = Object.fromEntries(
    dirty.map((path) => [path, { stamp: stampOf(root, path), lines: linesOf(root, path) }]),
  );
  return () => {
    try {
      writeMarker(checkout, { head, files });
    } catch (error) {
      log.debug(`the hook will not know of this review: ${error}`);
    }
  };
}

/** Equal stamps spare reading the file. */
export function stampOf(root: string, path: string): string {
  try {
    const { size, ctimeMs } = lstatSync(join(root, path));
    return `${size} ${ctimeMs}`;
  } catch {
    return "";
  }
}

/** A checksum for each line that is not blank, white space aside. */
export function linesOf(root: string, path: string): number[] {
  const lines = readWorkingFile(root, path)
    .replace(/[^\S\n]+/g, "")
    .split("\n");
  return lines.filter(Boolean).map((line) => Bun.hash.crc32(line));
}
