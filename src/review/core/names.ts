// Converts between findings and the names that the author and the reviewer use for them.
import { Failure } from "../../base/failure.ts";
import type { Ledger } from "./records.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

type Findings = Pick<Ledger, "findings">;

/** Finds the finding that a caller means by `F1` or `LOOP/F1`. Throws if two of them have that bare id. */
export function findingNamed({ findings }: Findings, name: string): TrackedFinding | undefined {
  const named = findings.filter((finding) => isNamed(finding, name));
  if (named.length > 1) throw new Failure({ cause: "ambiguous-finding", id: name, names: named.map(({ key }) => key) });
  return named[0];
}

/** Returns a function that names a finding: by its id, unless another of these findings has the same id. */
export function namesIn({ findings }: Findings): (finding: TrackedFinding) => string {
  const byId = Map.groupBy(findings, ({ id }) => id);
  return ({ id, key }) => ((byId.get(id)?.length ?? 0) > 1 ? key : id);
}

export function isNamed({ id, key, loop }: TrackedFinding, name: string): boolean {
  return [id, key, `${publicId(loop)}/${id}`].some((each) => each.toUpperCase() === name.toUpperCase());
}

/**
 * Strips the suffix that marks a copy of a loop. A format 2 store may hold one copy of a loop for each branch, and the
 * copies' ids have a suffix that starts with `~`.
 */
export function publicId(loop: string): string {
  return loop.replace(/~.*/, "");
}
