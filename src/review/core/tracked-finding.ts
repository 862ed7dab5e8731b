// Defines how the store holds a finding and its proofs. Stored data outlives releases, so a field may be added but
// never changed.
import * as v from "valibot";
import { FindingSchema, ReproSchema, SeveritySchema } from "./finding.ts";

const Strings = v.array(v.string());
const StringOrNull = v.nullable(v.string());

export const ProofSchema = v.object({
  ...ReproSchema.entries,
  status: v.picklist(["reproduced", "not-reproduced", "inconclusive", "still-fails", "passes", "retired"]),
  output: v.string(),
  exitCode: v.optional(v.number()),
  reason: v.optional(v.string()),
  /** Whether the proof is new and has not had a fair run yet. */
  isUntried: v.optional(v.boolean()),
  /** Whether the proof has ever reproduced its fault. If so, it is frozen, and runs again before a clean verdict. */
  hasReproduced: v.boolean(),
  /** Whether a retired proof still showed its expected text. Releases before 0.4 did not record this. */
  stillShowed: v.optional(v.boolean()),
});
export type Proof = v.InferOutput<typeof ProofSchema>;

const StatusSchema = v.picklist(["open", "held", "fixed", "withdrawn", "accepted", "abandoned"]);

/** A finding, together with its status, claims, proofs and history. */
export const TrackedFindingSchema = v.object({
  ...FindingSchema.entries,
  /** The name that events use for the finding: its id, or `LOOP/ID` if a format 2 store gave that id more than once. */
  key: v.string(),
  loop: v.string(),
  /** The round that first listed the finding, and the round that last closed it. */
  raisedIn: v.optional(v.string()),
  closedIn: v.optional(v.string()),
  /** The later rounds in which the finding was listed again or its proof failed. */
  seenIn: v.optional(Strings),
  /** The lines that the finding has cited, limited to lines that the change added. */
  citedLines: v.optional(Strings),
  /**
   * The marks of the file versions and patches whose approvals the finding has cancelled. A mark is removed when a
   * verdict restores its approval.
   */
  cancels: v.optional(Strings),
  /**
   * The origin is `fix` if the line that the finding first cited was written after the work's first round. Older stores
   * do not have this field.
   */
  origin: v.optional(v.picklist(["change", "fix"])),
  /** The reviewer that first listed the finding. */
  foundBy: v.string(),
  status: StatusSchema,
  /** The author's latest claim. A finding that is claimed as fixed but open is one that the reviewer still lists. */
  claim: v.nullable(v.picklist(["fixed", "held"])),
  /** The note of a fix, or the reason for a hold or an acceptance. */
  note: StringOrNull,
  /** Whether the claim has yet to be considered by a round. */
  isClaimNew: v.boolean(),
  /** Whether the finding's file was part of the change when the finding was listed. */
  isAboutChange: v.boolean(),
  /**
   * The most telling proof, as `withLeadFirst` orders them. If any of the finding's proofs fails, this is a failing
   * proof.
   */
  proof: v.nullable(ProofSchema),
  /**
   * The finding's remaining proofs. There can be several, because a finding that is listed again may bring a new one.
   */
  otherProofs: v.optional(v.array(ProofSchema)),
  /** What the reviewer wrote when it last listed the finding again. `failure` keeps the first description. */
  reply: v.optional(v.string()),
  history: v.array(
    v.object({
      round: v.number(),
      event: v.picklist([...StatusSchema.options, "raised", "listed-again", "claimed-fixed", "refuted", "reopened"]),
      title: v.optional(v.string()),
      severity: v.optional(SeveritySchema),
      note: v.optional(v.string()),
    }),
  ),
});
export type TrackedFinding = v.InferOutput<typeof TrackedFindingSchema>;
