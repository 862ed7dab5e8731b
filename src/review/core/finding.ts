import * as v from "valibot";

/** The severities, from the most to the least severe. */
export const SEVERITIES = ["P0", "P1", "P2", "P3"] as const;
export const SeveritySchema = v.picklist(SEVERITIES);
export type Severity = (typeof SEVERITIES)[number];

/** A command that fails while a fault is present, and the text that its output shows when it fails. */
export const ReproSchema = v.object({
  command: v.string(),
  shows: v.string(),
  /** The digest under which the store keeps the proof files of this repro's answer. An inline proof has no files. */
  files: v.optional(v.string()),
  /** The reason why the answer's proof files were refused, if they were. */
  refusal: v.optional(v.string()),
});
export type Repro = v.InferOutput<typeof ReproSchema>;

/** A finding in the reviewer's words. */
export const FindingSchema = v.object({
  id: v.string(),
  severity: SeveritySchema,
  kind: v.picklist(["objective", "judgment"]),
  title: v.string(),
  file: v.nullable(v.string()),
  line: v.nullable(v.number()),
  failure: v.nullable(v.string()),
  fix: v.nullable(v.string()),
  confidence: v.nullable(v.number()),
  repro: v.optional(ReproSchema),
});
export type Finding = v.InferOutput<typeof FindingSchema>;

export const ClosingSchema = v.object({
  id: v.string(),
  as: v.picklist(["fixed", "withdrawn"]),
  why: v.string(),
  /** The reviewer says that the finding's failing proof no longer fits the fixed code. */
  isProofOutdated: v.optional(v.boolean()),
});
export type Closing = v.InferOutput<typeof ClosingSchema>;

/**
 * The result of parsing one answer. If the answer has no readable block, `findings` holds what could be salvaged from
 * the rest of its text.
 */
export const AssessmentSchema = v.variant("kind", [
  v.object({
    kind: v.literal("findings"),
    findings: v.array(FindingSchema),
    summary: v.string(),
    closed: v.array(ClosingSchema),
    /** The earlier findings that the answer mentions without either listing or closing them. */
    doubted: v.optional(v.array(v.string())),
    unchecked: v.array(v.string()),
  }),
  v.object({ kind: v.literal("not-reviewed"), findings: v.array(FindingSchema), summary: v.string() }),
  v.object({
    kind: v.literal("unreadable"),
    findings: v.array(FindingSchema),
    reason: v.string(),
    /** Whether the answer clearly reports a fault. If so, an empty list is not accepted as its repair. */
    findsFault: v.boolean(),
  }),
]);
export type Assessment = v.InferOutput<typeof AssessmentSchema>;

const SEVERITY_WORDS: Record<Severity, string[]> = {
  P0: ["critical", "blocker"],
  P1: ["high", "major"],
  P2: ["medium"],
  P3: ["low", "minor"],
};

/** Parses a severity, given either as a code such as `P1` or as a word such as `high`. */
export function severityNamed(name: string): Severity | undefined {
  return SEVERITIES.find((each) => each === name.toUpperCase() || SEVERITY_WORDS[each].includes(name.toLowerCase()));
}

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return severity <= threshold;
}

export function numberOf(id: string): number {
  return Number(/^F(\d+)$/.exec(id)?.[1] ?? 0);
}

export function bySeverity(a: Finding, b: Finding): number {
  return a.severity.localeCompare(b.severity) || numberOf(a.id) - numberOf(b.id);
}

export function locationOf({ file, line }: Pick<Finding, "file" | "line">): string {
  if (file === null) return "";
  return line === null ? file : `${file}:${line}`;
}

/** Splits a title into lowercase words, so that comparisons ignore letter case and punctuation. */
function wordsOfTitle(title: string): string[] {
  return title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [title];
}

export function titleKey({ title }: Pick<Finding, "title">): string {
  return wordsOfTitle(title).join(" ");
}

/**
 * Checks whether two titles clearly name the same fault. Doubtful cases count as different faults, because a duplicate
 * finding does less harm than a lost one.
 */
export function isSameFault(one: string, other: string): boolean {
  const stems = (title: string): Set<string> =>
    new Set(wordsOfTitle(title).map((word) => word.replace(/(ing|ed|s)$/, "")));
  const [a, b] = [stems(one), stems(other)];
  return a.intersection(b).size * 2 >= a.union(b).size;
}
