// Matches the findings in an answer with earlier findings. A model may renumber its list, or reuse an id or a title. A
// doubtful finding is treated as new, because a duplicate finding does less harm than a lost one.
import { type Finding, isAtLeast, isSameFault, numberOf, titleKey } from "./finding.ts";
import type { Renaming } from "./records.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

/** An earlier finding. Its `id` is the name by which the reviewer knows it. */
export type Known = Finding & Pick<TrackedFinding, "key" | "status" | "claim"> & { isOfPlan?: boolean };

export interface Earlier {
  /** The findings that an answer may list again. */
  known: Known[];
  /** The findings that were salvaged from the unreadable answer that this answer repairs. */
  salvaged: Known[];
  /** The ids that the same answer closes. */
  closed: string[];
  nextNumber: number;
}

export interface Identified {
  /** The answer's findings. Each `id` is the key of the matching earlier finding, or a new id if none matches. */
  findings: Finding[];
  renamed: Renaming[];
  /** The keys of the earlier findings whose ids the answer gave to something else. */
  doubted: string[];
}

/** How many finding numbers a reviewer may skip. An id that is further ahead is treated as invented, and replaced. */
const MOST_SKIPPED = 20;

export function identifyFindings(listed: Finding[], earlier: Earlier): Identified {
  const { known, nextNumber } = earlier;
  const same = matchEarlier(listed, earlier);
  const isUsable = ({ id }: Finding): boolean =>
    id === `F${numberOf(id)}` && numberOf(id) >= nextNumber && numberOf(id) < nextNumber + listed.length + MOST_SKIPPED;
  const fresh = listed.filter((finding) => !same.has(finding));
  const kept = new Map(fresh.filter(isUsable).map((finding) => [finding.id, finding]));
  let number = Math.max(nextNumber, ...kept.keys().map((id) => numberOf(id) + 1));

  const named = listed.map((finding) => {
    const old = same.get(finding);
    const name = old?.id ?? (kept.get(finding.id) === finding ? finding.id : `F${number++}`);
    return { finding, name, key: old?.key ?? name };
  });
  const renamed = named
    .map(({ finding, name }) => ({ from: finding.id, to: name }))
    .filter(({ from, to }) => from && from !== to);
  const reused = new Set(fresh.map(({ id }) => id));
  return {
    findings: named.map(({ finding, key }) => ({ ...finding, id: key })),
    renamed,
    doubted: known.filter(({ id }) => reused.has(id)).map(({ key }) => key),
  };
}

/** A way to recognise an earlier finding: which ones to try, and the test that one of them must pass. */
type Rule = [candidates: (finding: Finding) => Known[] | undefined, isIt: (finding: Finding, old: Known) => boolean];

function matchEarlier(listed: Finding[], { known, salvaged, closed, nextNumber }: Earlier): Map<Finding, Known> {
  const same = new Map<Finding, Known>();
  const taken = new Set<string>();
  const match = ([candidates, isIt]: Rule): void => {
    for (const finding of listed.filter((each) => !same.has(each))) {
      const old = candidates(finding)?.find(
        (each) => !taken.has(each.key) && (each.isOfPlan || isInSameFile(finding, each)) && isIt(finding, each),
      );
      if (!old) continue;
      same.set(finding, old);
      taken.add(old.key);
    }
  };
  const [byId, byTitle] = [Map.groupBy(known, ({ id }) => id), Map.groupBy(known, titleKey)];
  const withItsId = ({ id }: Finding): Known[] | undefined => byId.get(id);
  const withItsTitle = (finding: Finding): Known[] | undefined => byTitle.get(titleKey(finding));
  // A finding that is matched with a held or accepted one stops blocking, so similarity is not enough for such a match.
  const isSetAside = ({ status, claim }: Known): boolean => status === "accepted" || claim === "held";
  const mayBeRenumbered = ({ id }: Finding, old: Known): boolean =>
    numberOf(id) < nextNumber && !closed.includes(old.id);

  const titles = new Set(listed.map(titleKey));
  const repaired = listed.length >= salvaged.length ? salvaged : [];

  const sameIdAndTitle: Rule = [
    withItsId,
    (finding, old) => titleKey(finding) === titleKey(old) && (old.status !== "accepted" || finding.file === old.file),
  ];
  // Codex's built-in reviewer gives no ids, so its findings can be known only by their titles and places.
  const sameTitleAndPlace: Rule = [
    withItsTitle,
    (finding, old) => {
      const isInItsPlace = finding.file === old.file && finding.line === old.line;
      return mayBeRenumbered(finding, old) && isInItsPlace && (old.status !== "accepted" || finding.id === "");
    },
  ];
  const sameTitle: Rule = [withItsTitle, (finding, old) => mayBeRenumbered(finding, old) && !isSetAside(old)];
  const sameTitleAndProof: Rule = [
    withItsTitle,
    (finding, old) => hasSameProof(finding, old) && !closed.includes(old.id) && !isSetAside(old),
  ];
  const sameIdAndSimilarTitle: Rule = [
    withItsId,
    ({ title }, old) => !isSetAside(old) && !titles.has(titleKey(old)) && isSameFault(title, old.title),
  ];
  // A finding may get another title after a partial fix, or when a fault in a plan turns up in the code.
  const sameIdAfterChange: Rule = [
    withItsId,
    (finding, old) => {
      const mayHaveChanged = old.isOfPlan || (old.status === "open" && old.claim === "fixed");
      const isSettled = isSetAside(old) || closed.includes(old.id) || titles.has(titleKey(old));
      return mayHaveChanged === true && !isSettled && isAtLeast(finding.severity, old.severity);
    },
  ];
  // If a repaired answer lists at least as many findings as were salvaged, they are taken to be the same findings,
  // unless their severity has dropped.
  const repeatedInRepair: Rule = [() => repaired, (finding, old) => isAtLeast(finding.severity, old.severity)];

  // The surest rule comes first, and each earlier finding is matched at most once.
  const rules = [
    sameIdAndTitle,
    sameTitleAndPlace,
    sameTitle,
    sameTitleAndProof,
    sameIdAndSimilarTitle,
    sameIdAfterChange,
    repeatedInRepair,
  ];
  for (const rule of rules) match(rule);
  return same;
}

function isInSameFile(one: Finding, other: Finding): boolean {
  return one.file === null || other.file === null || one.file === other.file;
}

function hasSameProof({ repro }: Finding, other: Finding): boolean {
  return repro !== undefined && repro.command === other.repro?.command && repro.shows === other.repro.shows;
}
