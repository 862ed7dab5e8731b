import { closeSync, openSync, readSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { isWithin } from "../../base/files.ts";
import { looksSecret } from "../../base/secrets.ts";
import { encodeName } from "../../git/names.ts";
import { countLineEnds, readBlobs } from "../../git/objects.ts";
import type { Scope } from "../core/records.ts";
import { isUnresolved } from "../core/standing.ts";
import type { TrackedFinding } from "../core/tracked-finding.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";

export type Citation = "ok" | "no-such-file" | "no-such-line";

const CHUNK = 1 << 18;

/**
 * Checks that the file and line cited by each open finding exist. They are looked up in the working tree, in the
 * reviewed commit and, for a deleted file, in the start commit.
 */
export async function checkCitations(
  workspace: Workspace,
  findings: TrackedFinding[],
  scope: Scope,
): Promise<Map<TrackedFinding, Citation>> {
  const { root } = workspace.checkout;
  const byFile = Map.groupBy(
    findings.filter((entry) => isUnresolved(entry) && entry.file !== null),
    ({ file }) => file ?? "",
  );
  const lastCited = (file: string): number =>
    (byFile.get(file) ?? []).reduce((last, { line }) => Math.max(last, line ?? 0), 0);
  // The reviewer chose the path, so no file outside the checkout is opened, except for the plan.
  const files = [...byFile.keys()].filter((file) => isWithin(root, file) || resolve(root, file) === scope.name);
  const lengths = new Map(files.map((file) => [file, linesOnDisk(resolve(root, file), lastCited(file))]));

  const commitFor = (file: string): string | null | undefined =>
    scope.commit?.id ?? (lengths.get(file) === undefined ? scope.start : undefined);
  const inDoubt = files.filter(
    (file) => (lengths.get(file) ?? -1) < lastCited(file) && isWithin(root, file) && commitFor(file),
  );
  const names = (file: string): string[] => [
    `${commitFor(file)}:${file}`,
    ...(scope.commit && scope.start ? [`${scope.start}:${file}`] : []),
  ];
  const blobs = await readBlobs(repositoryOf(workspace), inDoubt.flatMap(names), 0);
  for (const file of inDoubt) {
    const blob = names(file)
      .map((name) => blobs.get(name))
      .find(Boolean);
    if (blob) lengths.set(file, Math.max(lengths.get(file) ?? 0, blob.lines));
  }

  const citationOf = ({ file, line }: TrackedFinding): Citation => {
    const length = lengths.get(file ?? "");
    if (length === undefined) return "no-such-file";
    return (line ?? 0) > length ? "no-such-line" : "ok";
  };
  return new Map([...byFile.values()].flat().map((entry) => [entry, citationOf(entry)]));
}

/**
 * Counts a file's lines, stopping once it has found `enough`. A folder exists but has no lines. A file that looks like
 * a secret is not opened, and is assumed to have enough lines.
 */
function linesOnDisk(path: string, enough: number): number | undefined {
  let descriptor: number | undefined;
  try {
    if (!statSync(encodeName(path)).isFile()) return 0;
    if (looksSecret(path)) return enough;
    descriptor = openSync(encodeName(path), "r");
    const chunk = Buffer.allocUnsafe(CHUNK);
    let ends = 0;
    let isUnfinished = false;
    for (let length = readSync(descriptor, chunk); length > 0 && ends < enough; length = readSync(descriptor, chunk)) {
      ends += countLineEnds(chunk.subarray(0, length));
      isUnfinished = chunk[length - 1] !== 0x0a;
    }
    return ends + Number(isUnfinished);
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
