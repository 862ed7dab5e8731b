import { Failure } from "../base/failure.ts";
import { answerOf, type Turn } from "../codex/log/turn.ts";
import type { Status } from "../git/changes.ts";
import { foldLedger, isOpen, type Ledger, type Step } from "./ledger.ts";
import { type RoundRecord, readRecord, type Scope } from "./record.ts";

export interface Loop {
  ledger: Ledger;
  /** The turn of its latest brief, and whether the conversation has gone on since. */
  turn: Turn;
  isLatest: boolean;
}

/** What the caller says of a round. `fixed` and `held` are flag values: `ID` or `ID=text`. */
export interface RoundRequest extends Pick<RoundRecord, "intent" | "focus" | "nonGoals"> {
  fixed: string[];
  held: string[];
}

/** The conversation's last loop. It reads back no further than that loop's first round. */
export function readLoop(newestFirst: Iterable<Turn>): Loop | undefined {
  const steps: Step[] = [];
  let latest: Omit<Loop, "ledger"> | undefined;
  let isLatest = true;
  for (const turn of newestFirst) {
    const record = turn.messages.map(readRecord).find(Boolean);
    if (record) {
      // An answer that somebody else typed into is not an answer to the brief.
      const answer = turn.messages.length === 1 ? answerOf(turn) : undefined;
      steps.unshift({ record, answer, native: answer === undefined ? undefined : turn.native?.result });
      latest ??= { turn, isLatest };
    }
    if (record?.kind === "round" && record.round === 1) break;
    isLatest = false;
  }
  const ledger = foldLedger(steps);
  return ledger && latest && { ledger, ...latest };
}

/** The ledger that a round of this scope would continue, if any. */
export function continued(ledger?: Ledger, scope?: Scope, status?: Status): Ledger | undefined {
  if (!ledger || !isOpen(ledger)) return undefined;
  // A first round that failed has nothing to keep, and its changes may have been committed since.
  if (ledger.round === 0 && ledger.record.scope.kind === "uncommitted" && status?.dirty.length === 0) return undefined;
  return !scope || Bun.deepEquals(scope, ledger.record.scope) ? ledger : undefined;
}

export function nextRecord(ledger: Ledger | undefined, scope: Scope, request: RoundRequest): RoundRecord {
  const fixed = readClaims("fixed", request.fixed, ledger);
  const held = readClaims("held", request.held, ledger);
  const both = Object.keys(fixed).find((id) => id in held);
  if (both) throw new Failure("usage", `${both} cannot be both --fixed and --held`);

  const unheard = (claims: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(ledger?.pending ? claims : {}).filter(([id]) => !(id in fixed || id in held)));
  const before = ledger?.record;
  return {
    kind: "round",
    round: (ledger?.round ?? 0) + 1,
    scope,
    intent: request.intent ?? before?.intent,
    focus: request.focus ?? before?.focus,
    nonGoals: request.nonGoals ?? before?.nonGoals,
    fixed: { ...unheard(before?.fixed), ...fixed },
    held: { ...unheard(before?.held), ...held },
  };
}

function readClaims(flag: "fixed" | "held", values: string[], ledger: Ledger | undefined): Record<string, string> {
  const known = ledger?.findings.map(({ id }) => id) ?? [];
  const claims = values.flatMap((value) => {
    const [ids = "", ...rest] = value.split("=");
    const text = rest.join("=").trim();
    if (flag === "held" && text === "") throw new Failure("usage", `--held needs a reason, as in --held ${ids}=REASON`);
    return ids.split(",").map((id) => [id.trim().toUpperCase(), text] as const);
  });
  const unknown = claims.find(([id]) => !known.includes(id));
  if (unknown) {
    const hint =
      known.length > 0
        ? `the loop has ${known.join(", ")}`
        : "no loop with findings is open for this scope, and another scope starts a new loop";
    throw new Failure("usage", `--${flag} names an unknown finding "${unknown[0]}": ${hint}`);
  }
  return Object.fromEntries(claims);
}
