import type { NativeReview } from "../codex/log/native-review.ts";
import { type Assessment, type Finding, nextNumber, SEVERITIES } from "./finding.ts";

/** Codex's built-in reviewer knows no ids, so a finding with an earlier one's title takes its id and kind. */
export function assessNative({ correct, explanation, findings: listed }: NativeReview, earlier: Finding[]): Assessment {
  if (listed.length === 0 && correct !== true) {
    return {
      kind: "unreadable",
      reason: "it lists no findings, yet does not say that the change is correct",
      objects: correct === false,
    };
  }
  const findings: Finding[] = [];
  for (const { title, body, priority, confidence, file, line } of listed) {
    const severity = SEVERITIES[priority];
    if (!severity || title === "")
      return { kind: "unreadable", reason: "a finding lacks its title or priority", objects: true };
    const same = earlier.find(
      (old) => old.title.toLowerCase() === title.toLowerCase() && !findings.some(({ id }) => id === old.id),
    );
    findings.push({
      id: same?.id ?? `F${nextNumber([...earlier, ...findings])}`,
      kind: same?.kind ?? "objective",
      ...{ severity, title, file: file ?? null, line: line ?? null },
      ...{ failure: body || null, fix: null, confidence: confidence ?? null },
    });
  }
  return { kind: "findings", summary: explanation, findings };
}
