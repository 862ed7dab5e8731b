// Recovers findings from JSON that is malformed or is not the answer's last block. Prose never yields a finding.
import { asString, parseJson } from "../../base/json.ts";
import { shorten } from "../../base/text.ts";
import { type Finding, severityNamed, titleKey } from "../core/finding.ts";

/** The title of the example finding in the brief. */
export const EXAMPLE_TITLE = "…";

/** A finding whose own severity cannot be read must block, whatever `--until` is likely to be. */
const ASSUMED_SEVERITY = "P1";

/** Returns the findings in these texts that are not among those already `listed`. */
export function salvageFindings(texts: string[], listed: Finding[]): Finding[] {
  const known = new Set(listed.map(titleKey));
  return texts.flatMap(findingsInJson).filter((finding) => {
    const isNew = !known.has(titleKey(finding));
    known.add(titleKey(finding));
    return isNew;
  });
}

/** Reads each object that has a title one key at a time, so that a syntax error in one place does not hide the rest. */
function findingsInJson(text: string): Finding[] {
  const objects: Record<string, string>[] = [];
  const pairs = /(\{\s*)?"(id|severity|kind|title|file|line|failure|fix)"\s*:\s*("(?:[^"\\\n]|\\.)*"|\d+)/gi;
  for (const [, opening, name = "", value = ""] of text.matchAll(pairs)) {
    const key = name.toLowerCase();
    if (opening || objects.at(-1)?.[key] !== undefined || objects.length === 0) objects.push({});
    Object.assign(objects.at(-1) ?? {}, { [key]: asString(parseJson(value)) ?? value });
  }
  return objects.filter(({ title, severity }) => title && title !== EXAMPLE_TITLE && severity !== undefined).map(draft);
}

function draft({ id, severity, kind, title, file, line, failure, fix }: Record<string, string | undefined>): Finding {
  return {
    id: id?.toUpperCase() ?? "",
    severity: severityNamed(severity ?? "") ?? ASSUMED_SEVERITY,
    kind: kind?.toLowerCase() === "judgment" ? "judgment" : "objective",
    title: shorten(title ?? "", 300),
    file: file ?? null,
    line: Number(line) > 0 && Number.isSafeInteger(Number(line)) ? Number(line) : null,
    failure: failure ?? null,
    fix: fix ?? null,
    confidence: null,
  };
}
