/** Worst first. */
export const SEVERITIES = ["P0", "P1", "P2", "P3"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  id: string;
  severity: Severity;
  kind: "objective" | "judgment";
  title: string;
  file: string | null;
  line: number | null;
  failure: string | null;
  fix: string | null;
  confidence: number | null;
}

/** What one answer comes to. */
export type Assessment =
  | { kind: "findings"; summary: string; findings: Finding[] }
  | { kind: "not-reviewed"; summary: string }
  /** `objects` if the answer plainly finds fault, so that an empty list cannot be its repair. */
  | { kind: "unreadable"; reason: string; objects: boolean };

export function isEmpty(assessment: Assessment): boolean {
  return assessment.kind === "findings" && assessment.findings.length === 0;
}

/** The number for the next new finding. */
export function nextNumber(findings: Pick<Finding, "id">[]): number {
  return Math.max(0, ...findings.map(({ id }) => Number(/^F(\d+)$/.exec(id)?.[1] ?? 0))) + 1;
}

export function locationOf({ file, line }: Finding): string {
  return file === null ? "" : line === null ? file : `${file}:${line}`;
}
