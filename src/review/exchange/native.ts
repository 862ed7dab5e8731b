import type { NativeReview } from "../../reviewer/index.ts";
import { type Assessment, type Finding, SEVERITIES, titleKey } from "../core/finding.ts";
import { doubtsIn, salvageFindings } from "./salvage.ts";

/** Codex's built-in reviewer knows no ids or kinds, so a finding with an earlier one's title takes its kind. */
export function readNativeAnswer(
  { correct, explanation, findings: listed }: NativeReview,
  earlier: Finding[],
  before: string[] = [],
): Assessment {
  const byTitle = new Map(earlier.map((finding) => [titleKey(finding), finding]));
  const findings = listed.map(({ title, body, priority, confidence, file, line }): Finding => {
    const same = byTitle.get(titleKey({ title }));
    return {
      id: "",
      kind: same?.kind ?? "objective",
      severity: SEVERITIES[priority] ?? "P1",
      title: title || "Untitled",
      file: file ?? null,
      line: line ?? null,
      failure: body || null,
      fix: null,
      confidence: confidence ?? null,
    };
  });
  if (listed.some(({ title, priority }) => title === "" || !SEVERITIES[priority])) {
    return { kind: "unreadable", findings, reason: "a finding lacks its title or priority", findsFault: true };
  }
  const inProse = salvageFindings([...before, explanation].join("\n"), [], findings, earlier);
  if (inProse.length > 0) {
    const reason = "it has findings that its list leaves out";
    return { kind: "unreadable", findings: [...findings, ...inProse], reason, findsFault: true };
  }
  if (findings.length === 0 && correct !== true) {
    const reason = "it lists no findings, yet does not say that the change is correct";
    return { kind: "unreadable", findings, reason, findsFault: correct === false };
  }
  return {
    kind: "findings",
    findings,
    summary: explanation,
    closed: [],
    doubted: doubtsIn(explanation, earlier).doubted,
    unchecked: [],
  };
}
