import { type Finding, isAtLeast, isSameFault, titleKey } from "./finding.ts";

export interface Earlier {
  /** The findings that an answer may list again. */
  standing: Finding[];
  /** Those that were saved from the unreadable answer which this one repairs. */
  salvaged: Finding[];
  nextNumber: number;
}

/**
 * Gives each listed finding our id: that of the earlier one which it is, or a new one. The reviewer's own ids are
 * only a hint, since a model may renumber its list or use an id again.
 */
export function identifyFindings(listed: Finding[], { standing, salvaged, nextNumber }: Earlier): Finding[] {
  const ids = new Map<Finding, string>();
  const taken = new Set<string>();
  const match = (find: (finding: Finding) => Finding | undefined): void => {
    for (const finding of listed) {
      const old = ids.has(finding) ? undefined : find(finding);
      if (!old || taken.has(old.id)) continue;
      ids.set(finding, old.id);
      taken.add(old.id);
    }
  };
  const byId = new Map(standing.map((old) => [old.id, old]));
  const byTitle = Map.groupBy(standing, titleKey);
  const isFree = (old: Finding): boolean => !taken.has(old.id);
  const underItsId = (isSame: (finding: Finding, old: Finding) => boolean) => (finding: Finding) => {
    const old = byId.get(finding.id);
    return old && isInSameFile(finding, old) && isSame(finding, old) ? old : undefined;
  };

  match(underItsId((finding, old) => titleKey(finding) === titleKey(old)));
  match((finding) => byTitle.get(titleKey(finding))?.find((old) => isFree(old) && isInSameFile(finding, old)));
  match(underItsId((finding, old) => isSameFault(finding.title, old.title)));
  // A repair words anew what was prose, so if it lists as many, they are the same ones, unless they have got milder.
  if (listed.length >= salvaged.length) {
    match((finding) =>
      salvaged.find((old) => isFree(old) && isInSameFile(finding, old) && isAtLeast(finding.severity, old.severity)),
    );
  }

  let number = nextNumber;
  return listed.map((finding) => ({ ...finding, id: ids.get(finding) ?? `F${number++}` }));
}

function isInSameFile(one: Finding, other: Finding): boolean {
  return one.file === null || other.file === null || one.file === other.file;
}
