import { toJson } from "../base/json.ts";
import { quote } from "../base/shell.ts";
import { fill, oneLine } from "../base/text.ts";
import BLOCK from "./briefs/block.md" with { type: "text" };
import CHANGE from "./briefs/change.md" with { type: "text" };
import EARLIER from "./briefs/earlier.md" with { type: "text" };
import NATIVE from "./briefs/native.md" with { type: "text" };
import PLAN from "./briefs/plan.md" with { type: "text" };
import REPAIR from "./briefs/repair.md" with { type: "text" };
import ROUND from "./briefs/round.md" with { type: "text" };
import { locationOf, nextNumber } from "./finding.ts";
import { type Entry, isListed, type Ledger, withClaims } from "./ledger.ts";
import { identify, type RoundRecord, type Scope, withRecord } from "./record.ts";
import { describeScope, type Extent } from "./scope.ts";

export interface BriefInput {
  record: RoundRecord;
  extent: Extent;
  /** The loop's findings so far. */
  findings: Entry[];
  secrets: string[];
  native: boolean;
}

export function roundBrief({ record, extent, findings, secrets, native }: BriefInput): string {
  const { scope, intent, focus, nonGoals } = record;
  const task =
    scope.kind === "plan"
      ? fill(PLAN, { file: toJson(scope.file) })
      : fill(CHANGE, { scope: describeScope(scope), how: howToSee(scope, extent, secrets) });
  const brief = fill(ROUND, {
    ...{ task, intent, focus, nonGoals },
    secrets: secrets.map((path) => `- ${toJson(path)}`).join("\n"),
    earlier: record.round > 1 ? earlierRounds(record, findings) : undefined,
    format: native ? NATIVE.trim() : blockFormat(findings),
  });
  return withRecord(brief, record);
}

export function repairBrief(reason: string, { findings, record }: Ledger): string {
  return withRecord(fill(REPAIR, { reason, format: blockFormat(findings) }), { kind: "repair", of: identify(record) });
}

/** The commands hold only object ids and quoted paths, never a name that the caller typed. */
function howToSee(scope: Scope, { from, partlyStaged, submodules = [] }: Extent, secrets: string[]): string {
  const without = secrets.map((path) => ` ${quote(`:(exclude,literal)${path}`)}`).join("");
  const diff = (...commits: string[]): string => `\`git diff ${commits.join(" ")}${without && ` --${without}`}\``;
  if (!from)
    return "There is no commit yet, so read the files that `git ls-files --cached --others --exclude-standard` lists.";
  if (scope.kind === "commit")
    return `Run ${diff(from, scope.sha)} to see it. Fixes to it are in later commits or in the working tree.`;
  const tracked = diff(scope.kind === "uncommitted" ? "HEAD" : from);
  return [
    `Run ${tracked}, and read the new files that \`git ls-files --others --exclude-standard\` lists.`,
    ...(partlyStaged ? [`Some files are staged in another state, which ${diff("--cached")} shows.`] : []),
    ...submodules.map((path) => `The submodule ${toJson(path)} has changed too, so look inside it.`),
  ].join(" ");
}

function earlierRounds(record: RoundRecord, findings: Entry[]): string {
  const listed = withClaims(findings, record).filter(isListed);
  const list = (claim: Entry["claim"], noteLabel = ""): string =>
    listed
      .filter((entry) => entry.claim === claim)
      .map((entry) => {
        const facts = [entry.severity, entry.kind, locationOf(entry)].filter(Boolean).join(", ");
        const note = entry.note ? `\n  ${noteLabel}: ${oneLine(entry.note)}` : "";
        return `- ${oneLine(`${entry.id} (${facts}): ${entry.title}`)}${note}`;
      })
      .join("\n");
  return fill(EARLIER, {
    round: String(record.round),
    fixed: list("fixed", "Note"),
    held: list("held", "Reason"),
    open: list(null),
  });
}

function blockFormat(findings: Entry[]): string {
  return fill(BLOCK, { nextId: `F${nextNumber(findings)}` });
}
