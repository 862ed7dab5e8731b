// Formats the standing findings as SARIF 2.1.0, with every field that GitHub's code scanning requires.
import { checksum, oneLine, shorten } from "../../base/text.ts";
import { VERSION } from "../../base/version.ts";
import { type Alert, locationOf, type Story } from "../../review/index.ts";
import { asText } from "./markdown.ts";

const RULES = [
  {
    id: "objective",
    shortDescription: { text: "A fault that a fact can settle" },
    fullDescription: { text: "The reviewing model says that the code does something wrong for some input or state." },
    help: { text: "Check it against the code. Then give `codex-pane review` its id with --fixed, --held or --accept." },
  },
  {
    id: "judgment",
    shortDescription: { text: "A matter of design" },
    fullDescription: { text: "The reviewing model would write this another way. No test can settle it." },
    help: { text: "Change the code and give `codex-pane review` its id with --fixed, or keep it and use --held." },
  },
];
const LEVELS = { P0: "error", P1: "error", P2: "warning", P3: "note" };
/** GitHub shows no more results than this, and refuses a file of over 10 MB. */
const MOST_RESULTS = 5000;
const LONGEST_MESSAGE = 1000;

export function toSarif({ alerts, gate }: Story): object {
  const run = {
    tool: { driver: { name: "codex-pane", version: VERSION, rules: RULES } },
    // GitHub ignores `suppressions`, so a judgment that the author holds is left out.
    results: alerts
      .filter(({ status, kind }) => status !== "held" || kind !== "judgment")
      .slice(0, MOST_RESULTS)
      .map(resultOf),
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

function resultOf(alert: Alert): object {
  const { id, loop, kind, severity, status, title, failure, proof, foundBy, at } = alert;
  const cited = locationOf(alert);
  const isAsCited = [at.file, locationOf(at)].includes(cited);
  const remark = isAsCited ? "" : ` (cites ${cited || "no file"})`;
  const words = shorten([`${id} ${severity}: ${title}${remark}`, failure].filter(Boolean).join(" — "), LONGEST_MESSAGE);
  const uri = at.file.toWellFormed().split("/").map(encodeURIComponent).join("/");
  const region = { startLine: at.line, startColumn: 1, endLine: at.line, endColumn: 1 };
  return {
    ruleId: kind,
    kind: "fail",
    level: LEVELS[severity],
    message: { text: withoutPlaceholders(inert(words)), markdown: withoutPlaceholders(asText(words)) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
    partialFingerprints: {
      "codexPaneFinding/v1": `${loop}/${id}`,
      // GitHub reads only this fingerprint. Hashing the source line would merge two findings on it into one alert.
      primaryLocationLineHash: `${checksum(`${loop}/${id}`).slice(0, 16)}:1`,
    },
    properties: { id, severity, status, foundBy, proof: proof?.status },
  };
}

/**
 * Escapes links, HTML and mentions. Even plain text in SARIF can hold a link, and some viewers render it as Markdown.
 */
function inert(text: string): string {
  return oneLine(text)
    .replace(/[\\[\]]/g, "\\$&")
    .replace(/[<@]/g, "$&\u200b");
}

function withoutPlaceholders(text: string): string {
  return text.replace(/[{}]/g, "$&$&");
}
