// The changes that clean verdicts approved. They are facts about content, and each is filed under what the gate looks
// it up by. One that cannot be read approves nothing.
import { join } from "node:path";
import * as v from "valibot";
import { listFolder, PRIVATE_FILE, writeAtomically } from "../../base/files.ts";
import { checksum } from "../../base/text.ts";
import type { Version } from "../../git/versions.ts";
import { readOrSkip, toStored } from "../compat/stored.ts";
import { type Change, ChangeSchema } from "../core/records.ts";

const ApprovalSchema = v.object({ change: ChangeSchema, noProofs: v.optional(v.boolean()) });

export class Approvals {
  readonly #folder: string;
  readonly #listings = new Map<string, string[]>();

  /** One that was given with `--no-proofs` has been looked up. */
  hasMetNoProofs = false;

  constructor(
    private readonly store: string,
    private readonly onlyWithProofs = false,
  ) {
    this.#folder = join(store, "covered");
  }

  /** The same, less those that were given with `--no-proofs`. */
  withProofs(): Approvals {
    return new Approvals(this.store, true);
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

  /** The approved changes that left the file in this state. */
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
      .filter(({ change, noProofs }) => change.path === path && !(noProofs && this.onlyWithProofs));
    this.hasMetNoProofs ||= approvals.some(({ noProofs }) => noProofs);
    return approvals.map(({ change }) => change);
  }
}

function keyOf(path: string, what: string | null): string {
  return checksum(JSON.stringify([path, what]));
}
