import { digest } from "../base/text.ts";
import { noteReview } from "../claude/marker.ts";
import { pathsSince, readStatus, readWorkingFile, type Status } from "../git/changes.ts";
import type { Checkout } from "../git/checkout.ts";
import type { Scope } from "./record.ts";

/** The files as a round finds them. */
export interface Tree {
  digest: string;
  /** The paths that have changed since. */
  changed(): Promise<string[]>;
  /** Tells the hook that these files have had a verdict. */
  markReviewed(): void;
}

/** `status` is undefined outside git. */
export function noteTree(checkout: Checkout, status: Status | undefined, scope: Scope): Tree {
  const { root } = checkout;
  const fingerprint = (path: string): string => digest(readWorkingFile(root, path));
  const noted = new Map(status?.dirty.map((path) => [path, fingerprint(path)]));
  const coversTree = scope.kind === "uncommitted" || scope.kind === "base";
  return {
    digest: digest(JSON.stringify([status?.head, [...noted], scope.kind === "plan" && fingerprint(scope.file)])),
    markReviewed: status && coversTree ? noteReview(checkout, status) : () => {},
    async changed(): Promise<string[]> {
      if (!status) return [];
      const paths = new Set([...status.dirty, ...(await pathsSince(root, status.head, await readStatus(root)))]);
      return [...paths].filter((path) => noted.get(path) !== fingerprint(path)).sort();
    },
  };
}
