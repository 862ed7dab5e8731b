// Stores the proof results of a call that ran out of time. They are used only when the same call is repeated.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { PRIVATE_FILE, writeAtomically } from "../../base/files.ts";
import type { ProofResults } from "../core/proof.ts";
import { ProofSchema } from "../core/tracked-finding.ts";
import { readOrSkip, toStored } from "./files.ts";
import type { Store } from "./ledger.ts";

const ProvedSchema = v.object({ proof: ProofSchema, otherProofs: v.optional(v.array(ProofSchema)) });
const UnfinishedSchema = v.object({ call: v.string(), results: v.array(v.tuple([v.string(), ProvedSchema])) });

/** Saves a call's results, except stale ones. `call` is a digest of the call's flags and all the checkout's files. */
export function keepUnfinished(store: Store, label: string, call: string, results: ProofResults): void {
  const counted = [...results].filter(([, result]) => result !== "stale");
  writeAtomically(fileOf(store, label), toStored({ call, results: counted }), PRIVATE_FILE);
}

/** Returns the saved results if they belong to this call. Deletes them whether or not they do. */
export function takeUnfinished(store: Store, label: string, call: string): ProofResults {
  const kept = readOrSkip(fileOf(store, label), UnfinishedSchema);
  rmSync(fileOf(store, label), { force: true });
  return new Map(kept?.call === call ? kept.results : []);
}

function fileOf({ folder }: Store, label: string): string {
  return join(folder, "unfinished", `${label}.json`);
}
