// Stores the frozen proof files of each answer. A set of files is kept under its digest, and never changes.
import { join } from "node:path";
import * as v from "valibot";
import { PRIVATE_FILE, writeAtomically } from "../../base/files.ts";
import { checksum } from "../../base/text.ts";
import type { ProofFile } from "../../reviewer/index.ts";
import type { Work } from "../core/select.ts";
import { readOrSkip, toStored } from "./files.ts";
import type { Store } from "./ledger.ts";

const FrozenSchema = v.object({
  files: v.array(v.object({ path: v.string(), base64: v.string(), isExecutable: v.boolean() })),
});

/** Stores the files and returns their digest, or undefined if there are none. */
export function freezeProofFiles(store: Store, files: ProofFile[]): string | undefined {
  if (files.length === 0) return undefined;
  const content = toStored({ files });
  const digest = checksum(JSON.stringify(files));
  writeAtomically(fileOf(store, digest), content, PRIVATE_FILE);
  return digest;
}

/** Reads the proof files that are stored under a digest. Returns undefined if they are lost or damaged. */
export function frozenProofFiles(store: Store, digest: string): ProofFile[] | undefined {
  return readOrSkip(fileOf(store, digest), FrozenSchema)?.files;
}

/** Returns the newest version of each of the work's proof files. */
export function proofFilesOf(store: Store, { loops }: Pick<Work, "loops">): ProofFile[] {
  const digests = loops.flatMap(({ turns }) => turns.flatMap(({ proofFiles }) => proofFiles ?? []));
  const files = digests.flatMap((digest) => frozenProofFiles(store, digest) ?? []);
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function fileOf({ folder }: Store, digest: string): string {
  return join(folder, "proofs", `${digest}.json`);
}
