// Defines the records that the store holds, apart from the events themselves. Stored data outlives releases, so a field
// may be added but never changed.
import * as v from "valibot";
import { TURN_FAILURES } from "../../base/problems.ts";
import { ClosingSchema, SeveritySchema } from "./finding.ts";
import type { TrackedFinding } from "./tracked-finding.ts";

const Strings = v.array(v.string());
const StringOrNull = v.nullable(v.string());

/** The files at one time: HEAD, and a digest of each uncommitted file's path and content. */
const TreeNoteSchema = v.object({ head: StringOrNull, dirty: Strings });
export type TreeNote = v.InferOutput<typeof TreeNoteSchema>;

export const ScopeSchema = v.object({
  /** `branch` is the default scope. The other kinds are named after their flags. */
  kind: v.picklist(["branch", "uncommitted", "base", "commit", "plan"]),
  /** The base or the commit as it was spelt, or the plan's file. */
  name: v.string(),
  /** The commit that the change is measured from. It is null before the first commit, and for a plan. */
  start: StringOrNull,
  /** In a `base` scope, the branch that `name` referred to, if the start can move along that branch. */
  follows: v.optional(v.string()),
  /** In a `commit` scope, the commit's id and the state of the files in round 1. */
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
  /**
   * Identifies the patch by its changed lines, their context and the file modes, but not by its position in the file.
   */
  patchId: v.string(),
});
export type Change = v.InferOutput<typeof ChangeSchema>;

const SkippedSchema = v.object({ path: v.string(), reason: v.string() });
export type Skipped = v.InferOutput<typeof SkippedSchema>;

/** The content that a round is about. */
const ReviewedChangeSchema = v.object({
  label: v.string(),
  start: StringOrNull,
  head: StringOrNull,
  changes: v.array(ChangeSchema),
  skipped: v.array(SkippedSchema),
  lines: v.number(),
  /** A digest of all files but the plan. */
  tree: v.string(),
});
export type ReviewedChange = v.InferOutput<typeof ReviewedChangeSchema>;

/** What the author has said about the change. */
export const BriefingSchema = v.object({
  intent: v.optional(v.string()),
  focus: v.optional(v.string()),
  nonGoals: v.optional(v.string()),
  until: v.optional(SeveritySchema),
});
export type Briefing = v.InferOutput<typeof BriefingSchema>;

export const TokensSchema = v.object({ input: v.number(), cached: v.number(), output: v.number() });

/** The location where the reviewer's answer will be found. Only that reviewer reads `details`. */
const AnswerLocationSchema = v.object({
  reviewer: v.string(),
  conversation: v.string(),
  pane: v.optional(v.object({ id: v.string(), repo: v.string(), attach: v.string() })),
  details: v.unknown(),
});

export const RequestSchema = v.object({
  /** The number of the turn within its round, counted from 0. */
  turn: v.number(),
  purpose: v.picklist(["brief", "repair", "silence", "unseen"]),
  place: AnswerLocationSchema,
  /** The checkout that the reviewer worked in. A call in another checkout may collect the answer. */
  root: v.optional(v.string()),
  /** The ids of the hunks that the message itself holds. */
  shown: Strings,
  /** A digest of a brief's instructions and conversation. Follow-up requests do not have one. */
  briefs: v.optional(v.string()),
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
  v.object({ is: v.literal("unseen"), paths: Strings }),
  /** A message never reached the reviewer, so no answer can come. */
  v.object({ is: v.literal("lost") }),
]);
export type RoundFailure = v.InferOutput<typeof RoundFailureSchema>;

/** For each path, some of the longest lines that the change adds or removes, as `lines.ts` writes them. */
const SamplesSchema = v.record(v.string(), Strings);

/** The fields that let a round's work be recognised later. Stores of format 3 and earlier do not have them. */
const RecognitionEntries = {
  samples: v.optional(SamplesSchema),
  /** The other loops of the work when the round began. */
  beside: v.optional(Strings),
};

export const RoundPlanSchema = v.object({
  id: v.string(),
  /** A digest of the content and of the call's flags. A call with the same key joins the round. */
  key: v.string(),
  subject: ReviewedChangeSchema,
  /** The findings that the reviewer must address, and the findings that it may close. */
  mustAddress: Strings,
  mayClose: Strings,
  claimedFixed: Strings,
  /**
   * The findings claimed as fixed whose proofs now pass on the same content on which they failed. The reviewer's
   * silence does not close them.
   */
  flaky: v.optional(Strings),
  /** The ids of the fixes that this content leaves out or reverts. See `UndoneFix`. */
  undone: v.optional(Strings),
  /**
   * The changed paths that the round does not cover, because they are skipped or out of scope. The list is omitted if
   * there are very many.
   */
  unread: v.optional(Strings),
  ...RecognitionEntries,
  /**
   * The findings that the brief names, each with its loop, because they cancelled an approval of this content or were
   * fixed only on another branch.
   */
  cancellers: v.optional(v.array(v.object({ key: v.string(), loop: v.string() }))),
  runsProofs: v.boolean(),
  isSecondLook: v.optional(v.boolean()),
  /** What the author says they have tested. */
  tested: v.optional(v.string()),
});
export type RoundPlan = v.InferOutput<typeof RoundPlanSchema>;

/** A round that has given no verdict yet. */
const RoundSchema = v.object({
  ...RoundPlanSchema.entries,
  requests: v.array(RequestSchema),
  /** The answers, indexed by turn. */
  answers: v.array(
    v.object({
      kind: v.picklist(["findings", "not-reviewed", "unreadable"]),
      listed: Strings,
      /** The answer's summary, or the reason why the answer is unreadable. */
      text: v.string(),
      findsFault: v.boolean(),
      quote: v.string(),
    }),
  ),
  listed: Strings,
  closed: v.array(ClosingSchema),
  /** The earlier findings that an answer mentioned without either listing or closing them. */
  doubted: v.optional(Strings, []),
  unchecked: Strings,
  seenHunks: Strings,
  /** Whether the round had a turn in which there was no way to tell what the model received. */
  isBlind: v.boolean(),
  failure: v.optional(RoundFailureSchema),
});
export type Round = v.InferOutput<typeof RoundSchema>;

export const VerdictSchema = v.picklist(["clean", "clean-with-recorded-disagreements", "needs-fixes", "escalate"]);
export type Verdict = v.InferOutput<typeof VerdictSchema>;

/** The ways in which a verdict may lack the support of proofs. */
export const CaveatsSchema = v.object({
  /** Whether the verdict was given with `--no-proofs`. */
  noProofs: v.optional(v.boolean()),
  /**
   * Whether a proof's result did not count because the files had changed. A stale verdict approves nothing, and its
   * loop stays open.
   */
  isStale: v.optional(v.boolean()),
});

export const VerdictRecordSchema = v.object({
  ...CaveatsSchema.entries,
  round: v.string(),
  verdict: VerdictSchema,
  summary: v.string(),
  subject: ReviewedChangeSchema,
  /** The paths with a hunk that the reviewer has not seen, or null if there was no way to tell. */
  unseen: v.nullable(Strings),
  isSecondLook: v.optional(v.boolean()),
  unchecked: Strings,
  tested: v.optional(v.string()),
});
export type VerdictRecord = v.InferOutput<typeof VerdictRecordSchema>;

/** What a loop's reviewers have seen: whole changes, with the round that keeps their blobs, and single hunks. */
export const SeenSchema = v.object({
  changes: v.array(v.object({ ...ChangeSchema.entries, round: v.string() })),
  hunks: Strings,
});
export type Seen = v.InferOutput<typeof SeenSchema>;

export const RenamingSchema = v.object({ from: v.string(), to: v.string() });
export type Renaming = v.InferOutput<typeof RenamingSchema>;

/**
 * The reason why a loop ended: `replaced` if another loop took its place, `gone` if its files are gone, or `over` if
 * its work has ended or its plan has been carried out.
 */
export const EndSchema = v.picklist(["replaced", "gone", "over"]);

/** The content of one of a loop's rounds, without the rest of its record. */
const RoundContentSchema = v.object({
  round: v.string(),
  /** The label under which the round began. Older stores do not have this field. */
  label: v.optional(v.string()),
  /**
   * A number that is higher for a round that began later, in whichever loop. The fold counts only the loops that have
   * been loaded, so the number is good only for comparisons. Migrated rounds do not have one.
   */
  order: v.optional(v.number()),
  /**
   * The scope's kind and pathspecs. If two rounds differ in this field, that alone can explain why their files differ.
   */
  within: v.string(),
  start: StringOrNull,
  head: StringOrNull,
  changes: v.array(ChangeSchema),
  lines: v.number(),
  unread: v.optional(Strings),
  ...RecognitionEntries,
  /** Whether a clean verdict has approved this content. */
  isApproved: v.optional(v.boolean()),
  /** The ids of the fixes that were undone in this content. They are recorded once it gets a clean verdict anyway. */
  excuses: Strings,
});
export type RoundContent = v.InferOutput<typeof RoundContentSchema>;

export const LoopSchema = v.object({
  id: v.string(),
  /** A digest of the branch, or of the detached worktree, on which the loop's latest round began. */
  label: v.string(),
  /** The names of the branches on which the loop has had a round. */
  branches: Strings,
  /** The loops of the same work that came directly before this loop. */
  follows: Strings,
  scope: ScopeSchema,
  briefing: BriefingSchema,
  /** How many rounds have given a verdict. */
  rounds: v.number(),
  record: v.optional(VerdictRecordSchema),
  /** The rounds that have given no verdict yet, oldest first. There are several only if callers overlap. */
  pending: v.array(RoundSchema),
  /** The content of each round that was begun, oldest first. */
  contents: v.array(RoundContentSchema),
  seen: SeenSchema,
  /** Where the answer to this loop's latest request will be found. */
  place: v.optional(AnswerLocationSchema),
  /** The `briefs` digest of the loop's latest brief that reached the model. */
  briefed: v.optional(v.string()),
  /**
   * A second look that has given no verdict yet. `place` locates the answer to its latest request, and `hunks` lists
   * the hunks that it has seen.
   */
  secondLook: v.optional(v.object({ place: AnswerLocationSchema, hunks: Strings })),
  /** The finding ids that the reviewer chose and that were replaced. No message has told the reviewer of this yet. */
  renamed: v.array(RenamingSchema),
  /** One entry for each answered turn. */
  turns: v.array(
    v.object({
      round: v.string(),
      reply: v.string(),
      reviewer: v.string(),
      model: StringOrNull,
      tokens: v.nullable(TokensSchema),
      /** The digest of the proof files that were frozen with this answer. */
      proofFiles: v.optional(v.string()),
    }),
  ),
  /** Everything that the loop's rounds left unchecked, and the author's latest statement of what was tested. */
  unchecked: v.optional(Strings),
  tested: v.optional(v.string()),
  hasHadSecondLook: v.optional(v.boolean()),
  ended: v.optional(EndSchema),
});
export type Loop = v.InferOutput<typeof LoopSchema>;

/** The notes that are kept about a branch or a detached worktree, independently of any loop. */
export const NotesSchema = v.object({
  /**
   * The commit at which reviews start if there is no base. An amend can lose `commit`, so its nearest ancestors are
   * noted too.
   */
  firstSeen: v.optional(v.object({ commit: StringOrNull, ancestors: v.optional(v.array(StringOrNull)) })),
  /** The full name of the branch that `review --base` last named. */
  base: v.optional(v.string()),
  /** The state that a hook last gave a reminder about: HEAD, and each unreviewed file's size in lines. */
  reminder: v.optional(v.object({ head: StringOrNull, files: v.array(v.tuple([v.string(), v.number()])) })),
  /** The digests of the content for which the Stop hook has kept Claude from stopping. */
  heldFor: v.optional(Strings),
});
export type Notes = v.InferOutput<typeof NotesSchema>;

/** The known state of the repository's reviews. A call reads only the loops that may be about its change. */
export interface Ledger {
  /** The loops, ordered so that the one most recently worked on comes last. */
  readonly loops: readonly Loop[];
  readonly findings: readonly TrackedFinding[];
  readonly nextNumber: number;
  /** The notes, keyed by label. */
  readonly notes: Readonly<Record<string, Notes>>;
}
