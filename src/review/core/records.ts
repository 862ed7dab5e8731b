// What the store holds, apart from the events themselves. It outlives releases: a field may be added, never changed.
import * as v from "valibot";
import { TURN_FAILURES } from "../../base/problems.ts";
import { ClosingSchema, FindingSchema, ReproSchema, SeveritySchema } from "./finding.ts";

const Strings = v.array(v.string());
const StringOrNull = v.nullable(v.string());

/** The files at one time: HEAD, and a digest of each uncommitted file's path and content. */
const TreeNoteSchema = v.object({ head: StringOrNull, dirty: Strings });
export type TreeNote = v.InferOutput<typeof TreeNoteSchema>;

export const ScopeSchema = v.object({
  /** `branch` is the default scope. The others go by their flags. */
  kind: v.picklist(["branch", "uncommitted", "base", "commit", "plan"]),
  /** The base or the commit as it was spelt, or the plan's file. */
  name: v.string(),
  /** The commit that the change is measured from. Null before the first, and for a plan. */
  start: StringOrNull,
  /** For `base`: the branch that `name` stood for, if the start can move along it. */
  follows: v.optional(v.string()),
  /** For `commit`: which, and the files as they were in round 1. */
  commit: v.optional(v.object({ id: v.string(), since: TreeNoteSchema })),
  paths: Strings,
  excludes: Strings,
});
export type Scope = v.InferOutput<typeof ScopeSchema>;

/** One file's change, from one exact version to another. */
export const ChangeSchema = v.object({
  path: v.string(),
  renamedFrom: v.optional(v.string()),
  before: StringOrNull,
  after: StringOrNull,
  /** Of the changed lines, their context and the modes, wherever in the file they stand. */
  patchId: v.string(),
});
export type Change = v.InferOutput<typeof ChangeSchema>;

const SkippedSchema = v.object({ path: v.string(), reason: v.string() });
export type Skipped = v.InferOutput<typeof SkippedSchema>;

/** The content that a round is about. */
const SubjectSchema = v.object({
  label: v.string(),
  start: StringOrNull,
  head: StringOrNull,
  changes: v.array(ChangeSchema),
  skipped: v.array(SkippedSchema),
  lines: v.number(),
  /** A digest of all files but the plan. */
  tree: v.string(),
});
export type Subject = v.InferOutput<typeof SubjectSchema>;

/** What the author has said, which carries over from round to round. */
export const BriefingSchema = v.object({
  intent: v.optional(v.string()),
  focus: v.optional(v.string()),
  nonGoals: v.optional(v.string()),
  until: v.optional(SeveritySchema),
});
export type Briefing = v.InferOutput<typeof BriefingSchema>;

export const TokensSchema = v.object({ input: v.number(), cached: v.number(), output: v.number() });

/** Where the reviewer's answer will be found. Only that reviewer reads `details`. */
const PlaceSchema = v.object({
  reviewer: v.string(),
  conversation: v.string(),
  pane: v.optional(v.object({ id: v.string(), repo: v.string(), attach: v.string() })),
  details: v.unknown(),
});

export const RequestSchema = v.object({
  /** Counts from 0 within its round. */
  turn: v.number(),
  purpose: v.picklist(["brief", "repair", "silence", "unseen"]),
  place: PlaceSchema,
  /** The ids of the hunks that the message itself holds. */
  shown: Strings,
});
export type Request = v.InferOutput<typeof RequestSchema>;

export const RoundFailureSchema = v.variant("is", [
  v.object({
    is: v.literal("turn"),
    code: v.picklist(TURN_FAILURES),
    detail: v.optional(v.picklist(["typed-into", "replaced", "not-on-screen"])),
    quote: v.optional(v.string()),
    retryable: v.optional(v.boolean()),
    resetsAt: v.optional(v.number()),
  }),
  v.object({ is: v.literal("unreadable"), reason: v.string(), quote: v.string() }),
  v.object({ is: v.literal("not-read"), quote: v.string() }),
  v.object({ is: v.literal("unseen"), paths: Strings, fitting: Strings }),
]);
export type RoundFailure = v.InferOutput<typeof RoundFailureSchema>;

export const RoundPlanSchema = v.object({
  id: v.string(),
  /** A digest of the content and of the call's flags. A call with the same one joins the round. */
  key: v.string(),
  subject: SubjectSchema,
  /** The findings that the reviewer must speak of, and those that it may close. */
  mustAddress: Strings,
  mayClose: Strings,
  claimedFixed: Strings,
  /** The findings whose holds the brief puts to the reviewer. */
  held: v.optional(Strings),
  runsProofs: v.boolean(),
});
export type RoundPlan = v.InferOutput<typeof RoundPlanSchema>;

/** A round that has given no verdict yet. */
const RoundSchema = v.object({
  ...RoundPlanSchema.entries,
  requests: v.array(RequestSchema),
  /** By turn. */
  answers: v.array(
    v.object({
      kind: v.picklist(["findings", "not-reviewed", "unreadable"]),
      listed: Strings,
      /** The summary, or why it is unreadable. */
      text: v.string(),
      findsFault: v.boolean(),
      quote: v.string(),
    }),
  ),
  listed: Strings,
  closed: v.array(ClosingSchema),
  unchecked: Strings,
  seenHunks: Strings,
  /** There was no way to tell what the model received in one of its turns. */
  isBlind: v.boolean(),
  failure: v.optional(RoundFailureSchema),
});
export type Round = v.InferOutput<typeof RoundSchema>;

export const VerdictSchema = v.picklist(["clean", "clean-with-recorded-disagreements", "needs-fixes", "escalate"]);
export type Verdict = v.InferOutput<typeof VerdictSchema>;

/** What a verdict lacks in proofs. */
export const CaveatsSchema = v.object({
  /** It was given with `--no-proofs`. */
  noProofs: v.optional(v.boolean()),
  /** The files had changed, so a proof's result did not count. It approves nothing, and its loop stays open. */
  isStale: v.optional(v.boolean()),
});

export const JudgementSchema = v.object({
  ...CaveatsSchema.entries,
  round: v.string(),
  verdict: VerdictSchema,
  summary: v.string(),
  subject: SubjectSchema,
  /** The paths with a hunk that the reviewer has not seen. Null if there was no way to tell. */
  unseen: v.nullable(Strings),
  unchecked: Strings,
});
export type Judgement = v.InferOutput<typeof JudgementSchema>;

/** What has been seen in rounds that gave a verdict: whole changes, with the round that keeps their blobs, and hunks. */
export const SeenSchema = v.object({
  changes: v.array(v.object({ ...ChangeSchema.entries, round: v.string() })),
  hunks: Strings,
});
export type Seen = v.InferOutput<typeof SeenSchema>;

export const LoopSchema = v.object({
  id: v.string(),
  scope: ScopeSchema,
  briefing: BriefingSchema,
  /** How many rounds have given a verdict. */
  rounds: v.number(),
  judgement: v.optional(JudgementSchema),
  /** Oldest first. There are several only if callers overlap. */
  pending: v.array(RoundSchema),
  seen: SeenSchema,
  /** That of its latest request. */
  place: v.optional(PlaceSchema),
  /** One entry for each answered turn. */
  turns: v.array(
    v.object({
      round: v.string(),
      reply: v.string(),
      reviewer: v.string(),
      model: StringOrNull,
      tokens: v.nullable(TokensSchema),
    }),
  ),
  ended: v.optional(v.picklist(["replaced", "gone", "moved"])),
  /** Digests of the names of the branches that existed when it began. None of those takes it over. */
  olderBranches: Strings,
  /** The branches that had it before this one, latest last. */
  formerBranches: Strings,
});
export type Loop = v.InferOutput<typeof LoopSchema>;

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
});
export type Proof = v.InferOutput<typeof ProofSchema>;

const StatusSchema = v.picklist(["open", "held", "fixed", "withdrawn", "accepted", "abandoned"]);

/** A finding with all that has become of it. */
export const EntrySchema = v.object({
  ...FindingSchema.entries,
  loop: v.string(),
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
  proof: v.nullable(ProofSchema),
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
export type Entry = v.InferOutput<typeof EntrySchema>;

/** What a hook last spoke of: each unreviewed file's size in lines, and HEAD. */
export const ReminderSchema = v.object({ head: StringOrNull, files: v.array(v.tuple([v.string(), v.number()])) });
export type Reminder = v.InferOutput<typeof ReminderSchema>;

/** All that is known of one branch. */
export const LedgerSchema = v.object({
  /** The one that was worked on last is last. */
  loops: v.array(LoopSchema),
  findings: v.array(EntrySchema),
  nextNumber: v.number(),
  /** The default start where there is no base. */
  firstSeen: v.optional(v.object({ commit: StringOrNull })),
  reminder: v.optional(ReminderSchema),
  /** Digests of the content for which the Stop hook has held Claude. */
  heldFor: Strings,
});
export type Ledger = v.InferOutput<typeof LedgerSchema>;
