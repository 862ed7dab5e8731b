// Stores the changes that clean verdicts approved. Each approval is filed under the keys that the gate looks it up by,
// and an unreadable approval approves nothing. The ledger records whether a finding has cancelled an approval.
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, PRIVATE_FILE, writeAtomically } from "../../base/files.ts";
import { checksum } from "../../base/text.ts";
import type { Version } from "../../git/versions.ts";
import { marksOfChange } from "../core/marks.ts";
import { type Change, ChangeSchema } from "../core/records.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";
import { readOrSkip, toStored } from "./files.ts";
import type { Store } from "./ledger.ts";

const ApprovalSchema = v.object({ change: ChangeSchema, noProofs: v.optional(v.boolean()) });

interface Filter {
  /** Leaves out the approvals that were given with `--no-proofs`. */
  onlyWithProofs?: boolean;
  /** The keys of findings whose cancellations do not count. */
  overlooked?: string[];
}

export class Approvals {
  readonly #folder: string;
  readonly #listings = new Map<string, string[]>();

  /** Whether a lookup has met an approval that was given with `--no-proofs`. */
  hasMetNoProofs = false;
  /** The cancelled approvals that lookups have met, with the findings that cancelled each. */
  readonly cancelled: { change: Change; by: TrackedFinding[] }[] = [];

  constructor(
    private readonly store: Store,
    private readonly filter: Filter = {},
  ) {
    // The folder is named after what an approval does: it covers a change.
    this.#folder = join(store.folder, "covered");
  }

  withProofs(): Approvals {
    return new Approvals(this.store, { ...this.filter, onlyWithProofs: true });
  }

  add(changes: Change[], { noProofs }: { noProofs: boolean }): void {
    for (const { path, renamedFrom, before, after, patchId } of changes) {
      const content = toStored({
        change: { path, renamedFrom, before, after, patchId },
        ...(noProofs && { noProofs }),
      });
      for (const key of [keyOf(path, after), keyOf(path, patchId)]) {
        writeAtomically(join(this.#folder, key.slice(0, 2), `${key}-${checksum(content)}.json`), content, PRIVATE_FILE);
      }
    }
    this.#listings.clear();
  }

  /** Returns the approved changes that left the file in this state. */
  endingIn(path: string, after: Version | null): Change[] {
    return this.#find(path, after).filter((change) => change.after === after);
  }

  withPatch(path: string, patchId: string): Change[] {
    return this.#find(path, patchId).filter((change) => change.patchId === patchId);
  }

  #find(path: string, what: string | null): Change[] {
    const key = keyOf(path, what);
    const folder = join(this.#folder, key.slice(0, 2));
    const names = this.#listings.get(folder) ?? listFolder(folder);
    this.#listings.set(folder, names);
    const approvals = names
      .filter((name) => name.startsWith(key) && name.endsWith(".json"))
      .flatMap((name) => readOrSkip(join(folder, name), ApprovalSchema) ?? [])
      .filter(({ change, noProofs }) => change.path === path && !(noProofs && this.filter.onlyWithProofs))
      .filter(({ change }) => !this.#isCancelled(change));
    this.hasMetNoProofs ||= approvals.some(({ noProofs }) => noProofs);
    return approvals.map(({ change }) => change);
  }

  /** Checks whether a finding has cancelled this approval, and if so adds it to `cancelled`. */
  #isCancelled(change: Change): boolean {
    const by = this.store
      .cancellersOf(marksOfChange(change))
      .filter(({ key }) => !this.filter.overlooked?.includes(key));
    if (by.length > 0) this.cancelled.push({ change, by });
    return by.length > 0;
  }
}

function keyOf(path: string, what: string | null): string {
  return checksum(JSON.stringify([path, what]));
}
