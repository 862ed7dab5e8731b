// The last line of each brief, from which the ledger is read back. Conversations outlive releases, so a field
// here may be added but never changed.
import { asObject, isObject, parseJson, toJson } from "../base/json.ts";
import { digest } from "../base/text.ts";

const FORMAT = 1;
const LINE = /^<!-- codex-pane:review (\{.*\}) -->$/;

export type Scope =
  | { kind: "uncommitted" }
  | { kind: "base"; ref: string }
  | { kind: "commit"; sha: string }
  | { kind: "plan"; file: string };

export interface RoundRecord {
  kind: "round";
  /** 1 opens a loop. */
  round: number;
  scope: Scope;
  intent?: string;
  focus?: string;
  nonGoals?: string;
  /** A digest of the files. Once they change it is another brief, which cannot join a round that read the old ones. */
  tree?: string;
  /** Notes and reasons by finding id, as claimed for this round. */
  fixed: Record<string, string>;
  held: Record<string, string>;
}

/** `repair` asks again for the block of the round before it, if that is the round that `of` identifies. */
export type BriefRecord = RoundRecord | { kind: "repair"; of?: string };

export function identify(record: RoundRecord): string {
  return digest(JSON.stringify(record));
}

export function withRecord(brief: string, record: BriefRecord): string {
  return `${brief}\n\n<!-- codex-pane:review ${toJson({ v: FORMAT, ...record })} -->`;
}

export function readRecord(message: string): BriefRecord | undefined {
  const json = LINE.exec(message.slice(message.lastIndexOf("\n") + 1))?.[1];
  const { v, ...record } = asObject(json && parseJson(json));
  const isRound = record.kind === "round" && [record.scope, record.fixed, record.held].every(isObject);
  return v === FORMAT && (isRound || record.kind === "repair") ? (record as unknown as BriefRecord) : undefined;
}
