// Runs the steps of a review in a cycle: read the ledger, decide the next step, perform it, and append the result to
// the ledger.
import { Failure, hasCause } from "../base/failure.ts";
import { removeFolder } from "../base/files.ts";
import type { Reviewer } from "../reviewer/index.ts";
import { approveVerdict } from "./change/approved.ts";
import type { ReviewRequest } from "./change/choose.ts";
import type { Look } from "./change/look.ts";
import { type CallOutcome, type CallState, decide, type Step, stampOf, type Target } from "./core/decide.ts";
import type { Event } from "./core/events.ts";
import { runId } from "./core/proof.ts";
import type { RequiredHunks } from "./core/reading.ts";
import type { Loop, Request, Round } from "./core/records.ts";
import type { ConcludeStep, FollowUpStep, ProveStep } from "./core/round.ts";
import { type PresentChange, select, type Work } from "./core/select.ts";
import { citedVersions, eventsOf, freezeProofs } from "./exchange/collect.ts";
import { conversationFor, type PreparedMessage, prepareBrief, prepareFollowUp } from "./exchange/message.ts";
import { keyOf, type PlannedRound, planRound } from "./exchange/prepare-round.ts";
import { type ProofRunner, runProofs } from "./exchange/proofs.ts";
import { keepRound, keptReading } from "./exchange/reading.ts";
import type { Progress } from "./progress.ts";
import { keepStart } from "./scope/keep.ts";
import type { Workspace } from "./scope/workspace.ts";
import { sweepSnapshots, tidySnapshots } from "./store/snapshots.ts";
import { keepUnfinished, takeUnfinished } from "./store/unfinished-proofs.ts";
import { append, note, record } from "./write.ts";

/** The services that do the work of a round: the reviewers and the proof runner. */
export interface ReviewServices extends ProofRunner {
  /** Returns the reviewer with this name, or the default reviewer if no name is given. */
  reviewer(name: string | undefined): Reviewer;
  canRunCommands(reviewer: string): boolean;
  /** Whether the reviewer was started with the method and the format of a review as its instructions. */
  isInstructed(reviewer: string): boolean;
}

export type Retry = Extract<Step, { is: "retry" }>;
type Where = { loop: string; round: string };

/** The inputs that a call of `review` has and a call of `findings` lacks. */
interface Review {
  request: ReviewRequest;
  look: Look;
  onClaimed(): Promise<void>;
}

const LEDGER_MOVED: Retry = { is: "retry", because: "ledger-moved" };

/**
 * Performs the steps of one call, based on one look at the files. Without `review`, a run only collects the answers
 * that have already arrived, and sends nothing.
 */
export class Run {
  readonly #readings = new Map<string, RequiredHunks | undefined>();
  readonly #target: Target | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly services: ReviewServices,
    private readonly progress: Progress,
    private change: PresentChange,
    private readonly review?: Review,
  ) {
    if (!review) return;
    const { loop, replaces, scope, content } = review.look;
    const subject = content instanceof Failure ? undefined : content.subject;
    const key = keyOf(review.request, subject);
    this.#target = {
      loop: loop?.id,
      replaces: replaces.map(({ id }) => id),
      scope,
      subject,
      key,
      stamp: stampOf(this.work),
    };
  }

  get work(): Work {
    return select(this.workspace.store.ledger, this.change);
  }

  async toEnd(): Promise<CallOutcome | Retry> {
    const { store, label } = this.workspace;
    const { key, subject } = this.#target ?? {};
    const call = `${key} ${subject?.tree}`;
    const results = subject && this.progress.resultsOn(subject);
    if (results) for (const [id, result] of takeUnfinished(store, label, call)) results.set(id, result);
    try {
      for (;;) {
        const end = await this.#perform(decide(store.refresh(), this.#call, this.change));
        if (end) return end;
      }
    } catch (error) {
      if (results?.size && hasCause(error, "proof-unfinished", "turn-running"))
        keepUnfinished(store, label, call, results);
      throw error;
    }
  }

  /** Records a round's answer without taking any further step. Returns false if the round's turn is still running. */
  async collectOnly(loop: Loop, round: Round): Promise<boolean> {
    const request = round.requests[round.answers.length];
    if (request) await this.#collect({ loop: loop.id, round: round.id }, request, false);
    return !this.progress.running.has(round.id);
  }

  get #call(): CallState {
    const { hasClaimed, own, running } = this.progress;
    return {
      review: this.review && this.#target && { asked: this.review.request, target: this.#target },
      hasClaimed,
      own,
      running,
      resultsOn: (subject) => this.progress.resultsOn(subject),
      readingOf: (round) => this.#readingOf(round),
    };
  }

  /**
   * Performs one step. If the ledger has changed since the step was decided, the append fails and the next step is
   * decided again.
   */
  async #perform(step: Step): Promise<CallOutcome | Retry | undefined> {
    switch (step.is) {
      case "retry":
        return step;
      case "done":
        return append(this.workspace, step.events ?? []) ? step.outcome : undefined;
      case "send":
        return "round" in step ? this.#sendFollowUp(step) : this.#sendBrief();
      case "fail":
      case "record":
        append(this.workspace, step.events);
        break;
      case "join":
        this.#adopt(step);
        break;
      case "claim":
        await this.#claim(step.events);
        break;
      case "prove":
        await this.#prove(step);
        break;
      case "conclude":
        await this.#conclude(step);
        break;
      case "collect":
        await this.#collect({ loop: step.loop.id, round: step.round.id }, step.request, step.waits === true);
    }
  }

  async #claim(events: Event[]): Promise<void> {
    this.progress.hasClaimed = append(this.workspace, events);
    if (this.progress.hasClaimed) await this.review?.onClaimed();
  }

  #adopt({ loop, round }: Where): void {
    this.progress.own = { loop, round };
    this.change = { ...this.change, own: [...this.change.own, loop] };
  }

  #readingOf(round: string): RequiredHunks | undefined {
    const reading = this.#readings.get(round) ?? keptReading(this.workspace.store.snapshotFolder(round));
    this.#readings.set(round, reading);
    return reading;
  }

  /** Collects and records the outcome of a request. Returns false if the request never reached the reviewer. */
  async #collect(where: Where, request: Request, wait: boolean): Promise<boolean> {
    const { workspace } = this;
    const reviewer = this.services.reviewer(request.place.reviewer);
    const outcome = await reviewer.collect(request.place, { wait });
    if (outcome.is === "running") this.progress.running.add(where.round);
    else {
      const collected = { ...where, request, outcome, reading: this.#readingOf(where.round) };
      const root = request.root ?? workspace.checkout.root;
      const versions = await citedVersions(workspace, collected, root);
      const proofs =
        outcome.is === "answered" ? await freezeProofs(workspace, reviewer, this.work, where.round, root) : {};
      record(workspace, (ledger) => eventsOf({ ...collected, versions, proofs }, ledger, this.work, root));
    }
    return outcome.is !== "lost";
  }

  #prove(step: ProveStep): Promise<void> {
    const results = this.progress.resultsOn(step.subject);
    const { loop, isResultOnly } = step;
    return runProofs(this.workspace, this.services, step, (finding, result) => {
      if (result !== "stale")
        record(this.workspace, () => [{ type: "proved", id: finding.key, ...result, loop, isResultOnly }]);
      results.set(runId(finding), result);
    });
  }

  /**
   * Records a verdict. The approvals are written first, so that a killed process cannot leave a clean verdict without
   * them. Writing them early is safe because an objection outranks an approval.
   */
  async #conclude(step: ConcludeStep): Promise<void> {
    const { loop, record: verdict } = step;
    const restored = await approveVerdict(this.workspace, step);
    const events = step.events.map((event) =>
      "knew" in event && restored.length > 0 ? { ...event, restored } : event,
    );
    if (!append(this.workspace, events)) return;
    if (events.some(({ type }) => type === "rejudged")) this.#adopt({ loop: loop.id, round: verdict.round });
    tidySnapshots(this.workspace.store, this.work.loops);
  }

  async #sendBrief(): Promise<Retry | undefined> {
    const { workspace, services, progress, review } = this;
    if (!review || review.look.content instanceof Failure) throw new Error("a brief takes a look at the files");
    const { request, look } = review;
    const reviewer = reviewerOfRound(services, request, look);
    const traits = {
      canRunCommands: services.canRunCommands(reviewer.name),
      isInstructed: services.isInstructed(reviewer.name),
    };
    const input = { workspace, ledger: workspace.store.ledger, request, look, ...traits, ...review.look.content };
    const planned = await planRound(input).catch((error: unknown) => {
      // Another caller's verdict may delete the earlier snapshot that the present one is being compared with.
      if (!this.#hasMoved()) throw error;
    });
    if (!planned) return LEDGER_MOVED;

    const conversation = progress.needsNewConversation ? { is: "new" as const } : conversationFor(reviewer, planned);
    const message = await prepareBrief(reviewer, planned, conversation);
    if (!message || this.#hasMoved()) return LEDGER_MOVED;
    await Promise.all([keepRound(planned, message.pages), keepStart(workspace, look.scope)]);
    const where = this.#begin(look, planned, message.request);
    if (!where) {
      removeFolder(planned.folder);
      return LEDGER_MOVED;
    }
    // A call is most likely to be killed while it waits, so remove its temporary folder before the wait begins.
    look[Symbol.dispose]();
    return this.#send(reviewer, where, message);
  }

  /**
   * Records the round and its brief. Returns undefined if another caller has changed the work since this call looked at
   * the files.
   */
  #begin(look: Look, { round, briefing, follows, reading, broken }: PlannedRound, request: Request): Where | undefined {
    const { workspace } = this;
    const { label, branch } = workspace;
    const { newFork, ...scope } = look.scope;
    const where = { loop: look.loop?.id ?? crypto.randomUUID().slice(0, 8), round: round.id };
    // A review of a plan, a commit or a --base may start anywhere, so it cannot tell which work has already landed in
    // the branch's base.
    const landed = scope.kind === "branch" || scope.kind === "uncommitted" ? this.work.landed : [];
    const events: Event[] = [
      ...look.replaces.map(({ id }): Event => ({ type: "ended", loop: id, why: "replaced" })),
      { type: "began", loop: where.loop, label, branch, follows, scope, briefing, round },
      // A fixed finding whose proof fails again is reopened, and stays open until the reviewer closes it again.
      ...broken.flatMap(({ key: id, proof, otherProofs }): Event[] =>
        proof ? [{ type: "proved", id, proof, otherProofs, loop: where.loop }] : [],
      ),
      { type: "asked", ...where, request },
    ];
    if (!record(workspace, () => (this.#hasMoved() ? [] : events))) return undefined;
    this.progress.hasBegun = true;
    this.progress.needsNewConversation = false;
    const base = scope.kind === "base" ? scope.follows : undefined;
    if (base) note(workspace, (notes) => (notes.base === base ? undefined : { base }));
    this.#readings.set(round.id, reading);
    if (!look.loop) {
      record(workspace, () => landed.map(({ id }) => ({ type: "ended", loop: id, why: "over" })));
      sweepSnapshots(workspace.store, landed, workspace.context.clock.moment().at);
    }
    return where;
  }

  async #sendFollowUp({ loop, round, question }: FollowUpStep): Promise<Retry | undefined> {
    const { workspace, work } = this;
    const { store } = workspace;
    const where = { loop: loop.id, round: round.id };
    const briefedAt = round.requests[0]?.place;
    const reviewer = this.services.reviewer(briefedAt?.reviewer);
    const input = { work, nextNumber: store.ledger.nextNumber, loop, round, folder: store.snapshotFolder(round.id) };
    const message = await prepareFollowUp(reviewer, question, input, workspace.checkout.root);
    if (!message) return undefined;

    const { request } = message;
    // A follow-up makes sense only in the conversation that received the brief.
    const isHeard = request.place.conversation === briefedAt?.conversation;
    const event: Event = isHeard
      ? { type: "asked", ...where, request }
      : { type: "failed", ...where, failure: { is: "lost" } };
    const isNext = (): boolean => this.#pending(where)?.requests.length === request.turn;
    const isRecorded = record(workspace, () => (isNext() ? [event] : []));
    return isRecorded && isHeard ? this.#send(reviewer, where, message) : undefined;
  }

  /** Sends a message that is already recorded in the ledger, and waits for its answer. */
  async #send(reviewer: Reviewer, where: Where, { prompt, request }: PreparedMessage): Promise<Retry | undefined> {
    if (!(await reviewer.send(prompt, request.place))) return { is: "retry", because: "reviewer-busy" };
    this.#adopt(where);
    // Another caller that checked after the message was recorded but before it was sent has marked it as lost. In that
    // case, record the request again.
    const isGivenUp = (): boolean => this.#pending(where)?.failure?.is === "lost";
    record(this.workspace, () => (isGivenUp() ? [{ type: "asked", ...where, request }] : []));
    if (!(await this.#collect(where, request, true))) throw new Failure({ cause: "round-unfinished" });
  }

  #pending({ round }: Where): Round | undefined {
    return this.work.loops.flatMap(({ pending }) => pending).find(({ id }) => id === round);
  }

  #hasMoved(): boolean {
    this.workspace.store.refresh();
    return stampOf(this.work) !== this.#target?.stamp;
  }
}

/** Returns the reviewer that the call names, or else the loop's reviewer, or else the default reviewer. */
export function reviewerOfRound(services: ReviewServices, request: ReviewRequest, { loop }: Look): Reviewer {
  return services.reviewer(request.reviewer ?? loop?.place?.reviewer);
}
