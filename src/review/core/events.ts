// Defines the events that record a repository's reviews. Each event holds what was decided at the time, such as ids and
// verdicts, so a later release cannot reach a different result. An event names a finding by its key.
import * as v from "valibot";
import { AssessmentSchema, ClosingSchema, SeveritySchema } from "./finding.ts";
import {
  BriefingSchema,
  CaveatsSchema,
  ChangeSchema,
  EndSchema,
  LoopSchema,
  NotesSchema,
  RenamingSchema,
  RequestSchema,
  RoundFailureSchema,
  RoundPlanSchema,
  ScopeSchema,
  SeenSchema,
  TokensSchema,
  VerdictRecordSchema,
  VerdictSchema,
} from "./records.ts";
import { ProofSchema, TrackedFindingSchema } from "./tracked-finding.ts";

const inRound = { loop: v.string(), round: v.string() };

/** The fields that say which cancelled approvals a clean verdict restores. */
const RestorationEntries = {
  /** The findings that the verdict knew of. A format 3 event has no list, and knew of its own loop's findings. */
  knew: v.optional(v.array(v.string())),
  /** The changes outside the verdict's scope that it approves again. */
  restored: v.optional(v.array(ChangeSchema)),
};

export const EventSchema = v.variant("type", [
  /** Replaces all of the label's notes. */
  v.object({ type: v.literal("noted"), label: v.string(), notes: NotesSchema }),
  /** Imports a loop that an earlier release began. */
  v.object({ type: v.literal("imported"), loop: LoopSchema, findings: v.array(TrackedFindingSchema) }),
  v.object({
    type: v.literal("claimed"),
    id: v.string(),
    as: v.picklist(["fixed", "held", "accepted"]),
    note: v.string(),
  }),
  v.object({
    type: v.literal("began"),
    loop: v.string(),
    label: v.string(),
    branch: v.optional(v.string()),
    follows: v.array(v.string()),
    scope: ScopeSchema,
    briefing: BriefingSchema,
    round: RoundPlanSchema,
  }),
  v.object({ type: v.literal("asked"), ...inRound, request: RequestSchema }),
  v.object({
    type: v.literal("answered"),
    ...inRound,
    turn: v.number(),
    /** Distinguishes different answers to the same request. */
    reply: v.string(),
    assessment: AssessmentSchema,
    renamed: v.optional(v.array(RenamingSchema)),
    /** The findings whose lines were written since the work's first round. */
    onFixLines: v.optional(v.array(v.string())),
    /**
     * Holds, for each finding, the line that it cites (if the change added that line) and its file's version (if the
     * file was out of scope).
     */
    cited: v.optional(
      v.record(v.string(), v.object({ line: v.optional(v.string()), version: v.optional(v.string()) })),
    ),
    /** The end of an answer that could not be read. */
    quote: v.string(),
    /** The ids of the hunks that the reviewer saw in this turn, or null if there was no way to tell. */
    seenHunks: v.nullable(v.array(v.string())),
    /** What the loop has seen with this answer, if the answer can be relied on. */
    seen: v.optional(SeenSchema),
    /** The request's `briefs` digest, if the request reached the model and the answer could be read. */
    briefed: v.optional(v.string()),
    reviewer: v.string(),
    model: v.nullable(v.string()),
    tokens: v.nullable(TokensSchema),
    /** The digest of the proof files that were frozen with this answer. */
    proofFiles: v.optional(v.string()),
  }),
  /**
   * Records a proof's result. `loop` is the loop for whose verdict the proof ran. If the proof fails, the finding moves
   * to that loop.
   */
  v.object({
    type: v.literal("proved"),
    id: v.string(),
    proof: ProofSchema,
    otherProofs: v.optional(v.array(ProofSchema)),
    loop: v.optional(v.string()),
    /** Only the result is recorded, and the finding's status and claim stay as they are for the reviewer to weigh. */
    isResultOnly: v.optional(v.boolean()),
  }),
  v.object({ type: v.literal("failed"), ...inRound, failure: RoundFailureSchema }),
  v.object({
    type: v.literal("concluded"),
    ...inRound,
    closed: v.array(ClosingSchema),
    record: VerdictRecordSchema,
    ...RestorationEntries,
  }),
  /** The same content gets another verdict with no model turn, after `--accept` or `--until`. */
  v.object({
    type: v.literal("rejudged"),
    loop: v.string(),
    verdict: VerdictSchema,
    until: v.optional(SeveritySchema),
    ...CaveatsSchema.entries,
    ...RestorationEntries,
  }),
  v.object({ type: v.literal("ended"), loop: v.string(), why: EndSchema }),
]);

export type Event = v.InferOutput<typeof EventSchema>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
