// One call of `review`: it finds its loop, records the author's claims, and sees a round through to a verdict.
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import type { Checkout } from "../git/checkout.ts";
import type { ConversationChoice } from "../reviewer/index.ts";
import { takeSnapshot } from "./change/snapshot.ts";
import { Tree } from "./change/tree.ts";
import { noteFirstSight, openWorkspace, type Workspace } from "./change/workspace.ts";
import { applyEvent } from "./core/fold.ts";
import type { Ledger } from "./core/records.ts";
import { findPending, loopById, type RoundId } from "./core/standing.ts";
import { keepRound } from "./exchange/pages.ts";
import { gatherLoops, settleRounds } from "./findings.ts";
import type { ReviewRequest } from "./request.ts";
import { type Attempt, nothingToReview, type Reviewed, resultOf } from "./result.ts";
import { advanceRound, collect, type Helpers } from "./round/advance.ts";
import { beginRound, warnOfGaps } from "./round/begin.ts";
import { chooseLoop } from "./round/choose.ts";
import { claimEvents, keyOf, planRound, subjectOf } from "./round/plan.ts";
import { isSameContent, problemOfRound } from "./state.ts";
import { tidyShelf } from "./store/snapshots.ts";
import { repeatedLoop, withoutReviewer } from "./without-reviewer.ts";

/** Other callers, a lost conversation and a full context each cost an attempt. */
const MOST_ATTEMPTS = 20;

export async function review(
  context: Context,
  checkout: Checkout,
  request: ReviewRequest,
  helpers: Helpers,
): Promise<Reviewed | { brief: string }> {
  const call = new ReviewCall(request, { ...helpers, runsProofs: request.runsProofs });
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    const result = await call.attempt(await openWorkspace(context, checkout));
    if (result) return result;
  }
  throw new Failure({ cause: "round-unfinished" });
}

class ReviewCall {
  #hasClaimed = false;
  #context: "not-full" | "full" | "renewed" = "not-full";

  constructor(
    private request: ReviewRequest,
    private readonly helpers: Helpers,
  ) {}

  /** Undefined if the ledger or the conversation has moved on, so that it must look again. */
  async attempt(workspace: Workspace): Promise<Reviewed | { brief: string } | undefined> {
    const { request, helpers } = this;
    const { journal } = workspace;
    if (!request.dryRun) await noteFirstSight(workspace);
    await gatherLoops(workspace, helpers, { claimed: request.claims.map(({ id }) => id), wait: !request.dryRun });
    const tree = new Tree(workspace);
    const stepsSeen = journal.steps;
    const choice = await chooseLoop(workspace, request, tree);
    if (request.native && choice.scope.kind === "plan") throw new Failure({ cause: "no-native-review", of: "a plan" });
    using snapshot = await takeSnapshot(workspace, choice.scope);
    const attempt = { workspace, tree, choice, snapshot, subject: subjectOf(workspace, choice, snapshot, tree) };
    if (request.dryRun) return await this.#rehearse(attempt);

    const joined = roundWithKey(journal.read(), keyOf(request, attempt.subject));
    const result = joined && (await this.#join(attempt, joined));
    if (result) return result;
    // The next brief must have the findings of any round that another call began.
    await settleRounds(workspace, helpers, { wait: true });
    if (journal.steps !== stepsSeen) return undefined;

    const repeated = repeatedLoop(attempt, request);
    if (repeated) return await resultOf(attempt, repeated, attempt.subject);
    if (!this.#hasClaimed) {
      journal.append((ledger) => claimEvents(ledger, choice.loop, request));
      this.#hasClaimed = true;
      await warnOfGaps(workspace, choice, snapshot);
      const settled = await withoutReviewer(attempt, request, helpers);
      if (settled) return settled;
    }
    return await (snapshot.patches.length === 0 ? nothingToReview(attempt) : this.#holdRound(attempt));
  }

  /** The brief that the round would have. The patch files are written, and nothing is recorded. */
  async #rehearse(attempt: Attempt): Promise<Reviewed | { brief: string }> {
    const { workspace, choice, snapshot, subject } = attempt;
    const ledger = structuredClone(workspace.journal.ledger);
    for (const event of claimEvents(ledger, choice.loop, this.request)) applyEvent(ledger, event);
    await warnOfGaps(workspace, choice, snapshot);
    if (snapshot.patches.length === 0) return nothingToReview(attempt, { mayEndLoop: false });
    const { folder, reading, pages, prompt } = await planRound(
      workspace,
      this.request,
      choice,
      snapshot,
      subject,
      ledger,
      this.helpers.reviewer(undefined).name,
    );
    tidyShelf(workspace.journal);
    await keepRound(folder, snapshot, reading, pages);
    return { brief: prompt.text };
  }

  /** Goes on with the round that an earlier call began. Undefined if that has failed, or never reached the reviewer. */
  async #join(attempt: Attempt, id: RoundId): Promise<Reviewed | undefined> {
    const { workspace } = attempt;
    const progress = await advanceRound(workspace, this.helpers, id, { wait: false, mayAsk: false });
    if (progress === "void" || findPending(workspace.journal.ledger, id)?.round.failure) return undefined;
    return this.#finish(attempt, id);
  }

  async #holdRound(attempt: Attempt): Promise<Reviewed | undefined> {
    const { request, helpers } = this;
    const { workspace, choice, snapshot, subject } = attempt;
    const { journal } = workspace;
    const stepsSeen = journal.steps;
    const planned = await planRound(
      workspace,
      request,
      choice,
      snapshot,
      subject,
      journal.ledger,
      helpers.reviewer(undefined).name,
    ).catch((error: unknown) => {
      // Another caller's verdict may have dropped the snapshot that this was being compared with.
      journal.read();
      if (journal.steps === stepsSeen) throw error;
    });
    if (!planned) return undefined;
    const earlier = choice.loop?.place;
    const reviewer = helpers.reviewer(request.reviewer ?? earlier?.reviewer);
    const conversation: ConversationChoice = this.#context === "full" ? { is: "new" } : { is: "present", earlier };
    const begun = await beginRound(workspace, reviewer, choice, planned, snapshot, conversation);
    if (this.#context === "full") this.#context = "renewed";
    if (!begun) return undefined;
    // A call is most often killed while it waits, and should then leave no temporary folder.
    snapshot[Symbol.dispose]();
    // From here on the loop exists, so another attempt must not end it again.
    this.request = { ...request, isNew: false };
    const state = await collect(workspace, helpers, begun.id, begun.request, planned.reading, true);
    if (state === "lost") throw new Failure({ cause: "round-unfinished" });
    return this.#finish(attempt, begun.id);
  }

  async #finish(attempt: Attempt, id: RoundId): Promise<Reviewed | undefined> {
    const { workspace, subject } = attempt;
    const progress = await advanceRound(workspace, this.helpers, id, { wait: true, mayAsk: true });
    const loop = loopById(workspace.journal.ledger, id.loop);
    const failure = findPending(workspace.journal.ledger, id)?.round.failure;
    if (progress !== "over" || !loop) return undefined;
    if (failure?.is === "turn" && failure.code === "context-full" && this.#context === "not-full") {
      workspace.context.report.info("The conversation is full, so the round starts again in a new one.");
      this.#context = "full";
      return undefined;
    }
    const isOvertaken = !failure && loop.judgement?.round !== id.round;
    if (isOvertaken && !isSameContent(loop.judgement?.subject.changes ?? [], subject.changes)) return undefined;
    const result = await resultOf(attempt, loop, subject);
    return failure
      ? { ...result, state: { ...result.state, verdict: null }, problem: problemOfRound(failure, loop) }
      : result;
  }
}

function roundWithKey(ledger: Ledger, key: string): RoundId | undefined {
  for (const loop of ledger.loops) {
    const round = loop.pending.findLast((each) => each.key === key && !each.failure);
    if (round) return { loop: loop.id, round: round.id };
  }
  return undefined;
}
