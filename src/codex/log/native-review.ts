import { asArray, asNumber, asObject, asString, isObject } from "../../base/json.ts";

/** What Codex's built-in reviewer found. */
export interface NativeReview {
  /** Undefined if it could not say, or answered in prose, which Codex logs as a review with no findings. */
  correct?: boolean;
  explanation: string;
  findings: { title: string; body: string; priority: number; confidence?: number; file?: string; line?: number }[];
}

/** Undefined for a review that failed or was stopped. */
export function readNativeReview(output: unknown): NativeReview | undefined {
  if (!isObject(output)) return undefined;
  const correctness = asString(output.overall_correctness)?.trim().toLowerCase() ?? "";
  return {
    correct: /^(the )?((patch|change) is )?(in|not )?correct\.?$/.test(correctness)
      ? !/incorrect|not/.test(correctness)
      : undefined,
    explanation: asString(output.overall_explanation) ?? "",
    findings: asArray(output.findings).map((value) => {
      const finding = asObject(value);
      const location = asObject(finding.code_location);
      const title = asString(finding.title) ?? "";
      return {
        title: title.replace(/^\[P\d\] */, ""),
        body: asString(finding.body) ?? "",
        priority: asNumber(finding.priority) ?? Number(/^\[P(\d)\]/.exec(title)?.[1] ?? -1),
        confidence: asNumber(finding.confidence_score),
        file: asString(location.absolute_file_path),
        line: asNumber(asObject(location.line_range).start),
      };
    }),
  };
}
