import { Failure } from "../base/failure.ts";
import { advise, self } from "../base/shell.ts";
import { oneLine } from "../base/text.ts";
import type { CheckedEntry } from "./citations.ts";
import { locationOf, type Severity } from "./finding.ts";
import { blocking, isListed, type Verdict } from "./ledger.ts";

export interface Report {
  /** Null if no round has been run, or the latest gave none. */
  verdict: Verdict | null;
  round: number;
  scope: string | null;
  summary: string;
  findings: CheckedEntry[];
  treeChanged?: string[];
}

const MOST_PATHS = 20;

/**
 * The verdict, what is open, and what to run next; `flags` are those that the next round must repeat. Each text of
 * Codex's becomes one indented or labelled line, so none can pass for a line of ours.
 */
export function describeReport(report: Report, flags: string[]): string {
  const { verdict, round, scope, summary, findings, treeChanged = [] } = report;
  const closed = findings.filter((entry) => !isListed(entry)).map(({ id, status }) => `${id} ${status}`);
  const paths = [...treeChanged.slice(0, MOST_PATHS), ...(treeChanged.length > MOST_PATHS ? ["…"] : [])];
  const about = [round > 0 && `round ${round}`, scope && oneLine(scope)].filter(Boolean).join(", ");
  return [
    `${verdict ?? "no verdict"}${about && ` (${about})`}`,
    summary && `  ${oneLine(summary)}`,
    ...findings.filter(isListed).flatMap(describeFinding),
    closed.length > 0 && `Closed: ${closed.join(", ")}`,
    paths.length > 0 && `Changed during the review: ${oneLine(paths.join(", "))}`,
    ...nextSteps(report, flags),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The report as a command's result, or the failure that `--fail-on` asks for, which carries the same. */
export function deliver(report: Report, flags: string[], failOn: Severity | undefined): { text: string; json: Report } {
  const text = describeReport(report, failOn ? [...flags, "--fail-on", failOn] : flags);
  const ids = failOn ? blocking(report.findings, failOn).map(({ id }) => id) : [];
  if (ids.length > 0)
    throw new Failure("fail-on", `--fail-on ${failOn} tripped on ${ids.join(", ")}.`).with(report, text);
  return { text, json: report };
}

function describeFinding(entry: CheckedEntry): string[] {
  const { id, severity, kind, title, status, claim, note, citation, failure, fix } = entry;
  const doubt = citation && citation !== "ok" ? `[${citation.replaceAll("-", " ")}]` : "";
  const details =
    status === "held"
      ? {
          Held: `${note}${kind === "objective" ? " (objective, so it still blocks)" : ""}`,
          Fails: kind === "objective" && failure,
        }
      : { "Still listed": claim === "fixed" && "in spite of the fix", Fails: failure, Fix: fix };
  return [
    oneLine(`${id} ${severity} ${kind} ${locationOf(entry)} ${doubt} ${title}`),
    ...Object.entries(details).flatMap(([label, text]) => (text ? [`  ${label}: ${oneLine(text)}`] : [])),
  ];
}

function nextSteps({ verdict, findings }: Report, flags: string[]): string[] {
  const open = blocking(findings);
  if (verdict === "nothing-to-review") {
    const loss = open.length > 0 ? "; that starts a new loop, so name the open findings in --focus" : "";
    return [`Next: ${advise(self("review", ...flags, "--base", "REF"), `or --commit SHA, for committed work${loss}`)}`];
  }
  if (verdict === null || open.length === 0) return [];
  if (verdict === "escalate") {
    return ["Next: put the open findings, with both positions, to the user. For other work, review with --new."];
  }
  return [
    "Fix these, or dispute one with --held ID=REASON in place of its --fixed.",
    `Next: ${self("review", ...flags, ...open.flatMap(({ id }) => ["--fixed", id]))}`,
  ];
}
