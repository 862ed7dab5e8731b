// The branch's findings as SARIF 2.1.0.
import { isAbsolute } from "node:path";
import { oneLine } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import type { FindingView, Story } from "../../review/index.ts";
import { asText } from "./report.ts";

const RULES = { objective: "A fault that a fact can settle", judgment: "A matter of design" };
const LEVELS = { P0: "error", P1: "error", P2: "warning", P3: "note" };

export function toSarif({ loops, gate }: Story): object {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const run = {
    tool: { driver: { name: "codex-pane", version: VERSION, rules } },
    results: loops.flatMap(({ findings }) => findings).map(resultOf),
    properties: {
      gatePassed: gate?.isPassed === true,
      unreviewed: gate?.unreviewed.map(inert) ?? [],
      noProofs: gate?.noProofs.map(inert) ?? [],
    },
  };
  return {
    $schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
    version: "2.1.0",
    runs: [run],
  };
}

function resultOf(finding: FindingView): object {
  const { id, loop, kind, severity, status, title, failure, file, line, note, proof, foundBy } = finding;
  const isClosed = status === "fixed" || status === "withdrawn";
  const isSetAside = status === "accepted" || (status === "held" && kind === "judgment");
  const words = [`${id} ${severity}: ${title}`, failure].filter(Boolean).join(" — ");
  const isInCheckout = file !== null && !isAbsolute(file) && !file.startsWith("../");
  const uri = file?.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return {
    ruleId: kind,
    kind: isClosed ? "pass" : "fail",
    level: isClosed ? "none" : LEVELS[severity],
    message: { text: withoutPlaceholders(inert(words)), markdown: withoutPlaceholders(asText(words)) },
    locations: isInCheckout
      ? [{ physicalLocation: { artifactLocation: { uri }, region: line ? { startLine: line } : undefined } }]
      : [],
    partialFingerprints: { "codexPaneFinding/v1": `${loop}/${id}` },
    suppressions: isSetAside ? [{ kind: "external", status: "accepted", justification: inert(note ?? "") }] : [],
    properties: { id, severity, status, foundBy, proof: proof?.status },
  };
}

/** Even plain text in SARIF can hold a link, and some viewers render it as Markdown. */
function inert(text: string): string {
  return oneLine(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[<@]/g, "$&\u200b");
}

function withoutPlaceholders(text: string): string {
  return text.replace(/[{}]/g, "$&$&");
}
