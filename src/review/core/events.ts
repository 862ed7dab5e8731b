// What happens to a repository's reviews. Each event holds what was decided at the time, such as ids and verdicts, so a
// later release cannot come to another result. An event names a finding by its key.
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

/** What a clean verdict approves again, of the code whose approval a finding had cancelled. */
const RestorationEntries = {
  /** The findings that the verdict knew of. An event of format 3 has no list, and knew of its own loop's. */
  knew: v.optional(v.array(v.string())),
  /** The changes outside the verdict's scope that it approves again. */
  restored: v.optional(v.array(ChangeSchema)),
};

export const EventSchema = v.variant("type", [
  /** It replaces all of the label's notes. */
  v.object({ type: v.literal("noted"), label: v.string(), notes: NotesSchema }),
  /** A loop that an earlier release began. */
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
    /** Tells one answer from another to the same request. */
    reply: v.string(),
    assessment: AssessmentSchema,
    renamed: v.optional(v.array(RenamingSchema)),
    /** The findings whose lines were written since the work's first round. */
    onFixLines: v.optional(v.array(v.string())),
    /** By finding: the line that it cites, if the change added it, and its file's version, if that was out of scope. */
    cited: v.optional(
      v.record(v.string(), v.object({ line: v.optional(v.string()), version: v.optional(v.string()) })),
    ),
    /** The end of an answer that could not be read. */
    quote: v.string(),
    /** Null if there was no way to tell. */
    seenHunks: v.nullable(v.array(v.string())),
    /** What the loop has seen with this answer, if the answer can be relied on. */
    seen: v.optional(SeenSchema),
    /** The request's `briefs`, if it reached the model and the answer could be read. */
    briefed: v.optional(v.string()),
    reviewer: v.string(),
    model: v.nullable(v.string()),
    tokens: v.nullable(TokensSchema),
    /** The digest of the proof files that were frozen with this answer. */
    proofFiles: v.optional(v.string()),
  }),
  /** `loop` is the one whose verdict it ran for. If the proof fails, the finding becomes that loop's. */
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
