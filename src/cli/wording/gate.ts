import { count, listSome, oneLine } from "../../base/text.ts";
import type { Gate } from "../../review/index.ts";
import { describeFinding } from "./review.ts";
import { describeSkipped } from "./skipped.ts";

export function describeGate({ isPassed, covered, noProofs, unreviewed, skipped, findings }: Gate): string {
  const blockers =
    findings.length > 0
      ? `, but blocked by ${listSome(
          findings.map(({ name }) => name),
          5,
        )}`
      : "";
  return [
    `${isPassed ? "passed" : "unreviewed"} (${count(covered.length, "file")} covered${blockers})`,
    ...(noProofs.length > 0 ? [oneLine(`Approved with --no-proofs: ${listSome(noProofs)}`)] : []),
    ...(unreviewed.length > 0 ? [oneLine(`Unreviewed: ${listSome(unreviewed, 100)}`)] : []),
    ...findings.slice(0, 100).flatMap((finding) => describeFinding(finding).slice(0, 1)),
    ...describeSkipped(skipped),
  ].join("\n");
}
