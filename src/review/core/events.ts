// What happens to a branch's reviews. Each event holds what was decided at the time, such as ids and verdicts, so a
// later release cannot come to another result.
import * as v from "valibot";
import { AssessmentSchema, ClosingSchema, SeveritySchema } from "./finding.ts";
import {
  BriefingSchema,
  CaveatsSchema,
  EntrySchema,
  JudgementSchema,
  LoopSchema,
  ProofSchema,
  ReminderSchema,
  RequestSchema,
  RoundFailureSchema,
  RoundPlanSchema,
  ScopeSchema,
  SeenSchema,
  TokensSchema,
  VerdictSchema,
} from "./records.ts";

const inRound = { loop: v.string(), round: v.string() };

export const EventSchema = v.variant("type", [
  v.object({ type: v.literal("first-seen"), commit: v.nullable(v.string()) }),
  /** Loops that began on another branch, or in a conversation of release 0.1. */
  v.object({ type: v.literal("taken-over"), loops: v.array(LoopSchema), findings: v.array(EntrySchema) }),
  v.object({
    type: v.literal("claimed"),
    id: v.string(),
    as: v.picklist(["fixed", "held", "accepted"]),
    note: v.string(),
  }),
  v.object({
    type: v.literal("began"),
    loop: v.string(),
    scope: ScopeSchema,
    briefing: BriefingSchema,
    olderBranches: v.array(v.string()),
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
    /** The end of an answer that could not be read. */
    quote: v.string(),
    /** Null if there was no way to tell. */
    seenHunks: v.nullable(v.array(v.string())),
    reviewer: v.string(),
    model: v.nullable(v.string()),
    tokens: v.nullable(TokensSchema),
  }),
  v.object({ type: v.literal("proved"), id: v.string(), proof: ProofSchema }),
  v.object({ type: v.literal("failed"), ...inRound, failure: RoundFailureSchema }),
  v.object({
    type: v.literal("concluded"),
    ...inRound,
    closed: v.array(ClosingSchema),
    judgement: JudgementSchema,
    seen: SeenSchema,
  }),
  /** The same content gets another verdict with no model turn, after `--accept` or `--until`. */
  v.object({
    type: v.literal("rejudged"),
    loop: v.string(),
    verdict: VerdictSchema,
    until: v.optional(SeveritySchema),
    ...CaveatsSchema.entries,
  }),
  v.object({ type: v.literal("ended"), loop: v.string(), why: v.picklist(["replaced", "gone", "moved"]) }),
  v.object({ type: v.literal("reminded"), reminder: v.optional(ReminderSchema) }),
  v.object({ type: v.literal("held-stop"), content: v.string() }),
]);

export type Event = v.InferOutput<typeof EventSchema>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;
