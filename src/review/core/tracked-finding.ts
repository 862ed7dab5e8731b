// A finding and its proofs as the store holds them. This outlives releases: a field may be added, but never changed.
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
  /** It is new, and has had no fair run yet. */
  isUntried: v.optional(v.boolean()),
  /** Once it has, it is frozen, and runs again before a clean verdict. */
  hasReproduced: v.boolean(),
  /** For a retired proof: whether it still showed its text. Releases before 0.4 did not record this. */
  stillShowed: v.optional(v.boolean()),
});
export type Proof = v.InferOutput<typeof ProofSchema>;

const StatusSchema = v.picklist(["open", "held", "fixed", "withdrawn", "accepted", "abandoned"]);

/** A finding with all that has become of it. */
export const TrackedFindingSchema = v.object({
  ...FindingSchema.entries,
  /** How events name it: its id, or `LOOP/ID` where a store of format 2 gave that id more than once. */
  key: v.string(),
  loop: v.string(),
  /** The round that first listed it, and the round that last closed it. */
  raisedIn: v.optional(v.string()),
  closedIn: v.optional(v.string()),
  /** The later rounds in which it was listed again, or its proof failed. */
  seenIn: v.optional(Strings),
  /** The lines that it has cited, if the change added them. */
  citedLines: v.optional(Strings),
  /** The marks of the file versions and patches whose approvals it has cancelled, and no verdict has restored. */
  cancels: v.optional(Strings),
  /** `fix` if the line that it first cited was written since the work's first round. Older stores have none. */
  origin: v.optional(v.picklist(["change", "fix"])),
  /** The reviewer that first listed it. */
  foundBy: v.string(),
  status: StatusSchema,
  /** What the author last said of it. An open finding that is claimed as fixed is one that is still listed. */
  claim: v.nullable(v.picklist(["fixed", "held"])),
  /** The note of a fix, or the reason for a hold or an acceptance. */
  note: StringOrNull,
  /** No round has weighed the claim yet. */
  isClaimNew: v.boolean(),
  /** Its file was part of the change when it was listed. */
  isAboutChange: v.boolean(),
  /** The proof that says the most, as `withLeadFirst` orders them. If any of the finding's proofs fails, this one does. */
  proof: v.nullable(ProofSchema),
  /** The rest of its proofs. A finding that is listed again may bring a new one. */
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
