// The only writer of the ledger: read it, decide the next step, perform that, append what came of it, and again.
import { Failure } from "../base/failure.ts";
import { removeFolder } from "../base/files.ts";
import { checksum } from "../base/text.ts";
import type { ConversationChoice, Prompt, Reviewer } from "../reviewer/index.ts";
import { approveVerdict } from "./change/approved.ts";
import type { ReviewRequest } from "./change/choose.ts";
import { keepStart } from "./change/keep.ts";
import type { Look } from "./change/look.ts";
import type { Workspace } from "./change/workspace.ts";
import { type Call, decide, type Outcome, type Step, stampOf, type Target } from "./core/decide.ts";
import type { Event } from "./core/events.ts";
import type { Reading } from "./core/reading.ts";
import type { Ledger, Notes, Proof, Request, Subject } from "./core/records.ts";
import type { ConcludeStep, ProveStep } from "./core/round.ts";
import { type PresentChange, select, type Work } from "./core/select.ts";
import { followUp } from "./exchange/brief.ts";
import { eventsOf } from "./exchange/collect.ts";
import { briefedAs, keyOf, planRound } from "./exchange/plan.ts";
import { type ProofRunner, runProofs } from "./exchange/proofs.ts";
import { keepRound, keptReading } from "./exchange/reading.ts";
import { sweepSnapshots, tidySnapshots } from "./store/snapshots.ts";

/** Whoever does the work of a round. */
export interface ReviewServices extends ProofRunner {
  /** The reviewer of that name, or with none the default one. */
  reviewer(name: string | undefined): Reviewer;
  hasShell(reviewer: string): boolean;
}

/** What a call has done. It outlasts a new look at the files. */
export class Progress {
  hasClaimed = false;
  hasBegun = false;
  own: Call["own"];
  /** Set when the conversation is full, until a round has begun in a new one. */
  needsNewConversation = false;
  readonly running = new Set<string>();
  readonly #results = new Map<string, Map<string, Proof | "stale">>();

  resultsOn({ changes }: Subject): Map<string, Proof | "stale"> {
    const content = checksum(JSON.stringify(changes.map(({ path, after }) => [path, after])));
    return this.#results.getOrInsertComputed(content, () => new Map());
  }
}

export type Retry = Extract<Step, { is: "retry" }>;
type Where = { loop: string; round: string };

/** Appends what `make` gives for the latest ledger, and asks it again if another caller was first. False for nothing. */
export function record({ store }: Workspace, make: (ledger: Ledger) => Event[]): boolean {
  for (;;) {
    const events = make(store.refresh());
    if (events.length === 0) return false;
    if (store.append(events)) return true;
  }
}

/** Changes some of the notes of the label that is checked out. False if `change` gives nothing. */
export function note(workspace: Workspace, change: (notes: Notes) => Notes | undefined): boolean {
  const { label } = workspace;
  return record(workspace, ({ notes }) => {
    const changes = change(notes[label] ?? {});
    return changes ? [{ type: "noted", label, notes: { ...notes[label], ...changes } }] : [];
  });
}

/** One call's steps, on one look at the files. With no `review` it only collects what is there, and sends nothing. */
export class Run {
  readonly #readings = new Map<string, Reading | undefined>();
  readonly #target: Target | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly services: ReviewServices,
    private readonly progress: Progress,
    private change: PresentChange,
    private readonly review?: { request: ReviewRequest; look: Look; onClaimed(): Promise<void> },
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

  async toEnd(): Promise<Outcome | Retry> {
    for (;;) {
      const step = decide(this.workspace.store.refresh(), this.#call, this.change);
      const end = await this.#perform(step);
      if (end) return end;
    }
  }

  get #call(): Call {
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

  /** An append fails if the ledger has moved since the step was decided, and the step is then decided anew. */
  async #perform(step: Step): Promise<Outcome | Retry | undefined> {
    switch (step.is) {
      case "retry":
        return step;
      case "done":
        return this.#append(step.events ?? []) ? step.outcome : undefined;
      case "send":
        return "round" in step ? this.#sendFollowUp(step) : this.#sendBrief();
    }
    if (step.is === "fail") this.#append(step.events);
    else if (step.is === "join") this.#adopt(step);
    else if (step.is === "claim") await this.#claim(step.events);
    else if (step.is === "prove") await this.#prove(step);
    else if (step.is === "conclude") await this.#conclude(step);
    else await this.#collect({ loop: step.loop.id, round: step.round.id }, step.request, step.waits === true);
    return undefined;
  }

  async #claim(events: Event[]): Promise<void> {
    this.progress.hasClaimed = this.#append(events);
    if (this.progress.hasClaimed) await this.review?.onClaimed();
  }

  #append(events: Event[]): boolean {
    return events.length === 0 || this.workspace.store.append(events);
  }

  #adopt({ loop, round }: Where): void {
    this.progress.own = { loop, round };
    this.change = { ...this.change, own: [...this.change.own, loop] };
  }

  #readingOf(round: string): Reading | undefined {
    const reading = this.#readings.get(round) ?? keptReading(this.workspace.store.snapshotFolder(round));
    this.#readings.set(round, reading);
    return reading;
  }

  /** Returns false if the request never reached the reviewer. */
  async #collect(where: Where, request: Request, wait: boolean): Promise<boolean> {
    const { workspace } = this;
    const outcome = await this.services.reviewer(request.place.reviewer).collect(request.place, { wait });
    if (outcome.is === "running") this.progress.running.add(where.round);
    else {
      const collected = { ...where, request, outcome, reading: this.#readingOf(where.round) };
      record(workspace, (ledger) => eventsOf(collected, ledger, this.work, workspace.checkout.root));
    }
    return outcome.is !== "lost";
  }

  #prove(step: ProveStep): Promise<void> {
    const results = this.progress.resultsOn(step.subject);
    const { loop } = step;
    return runProofs(this.workspace, this.services, step, ({ key }, proof) => {
      if (proof !== "stale") record(this.workspace, () => [{ type: "proved", id: key, proof, loop }]);
      results.set(key, proof);
    });
  }

  /** The approvals come first, so that no kill can leave a clean verdict without them. An objection outranks them. */
  async #conclude({ events, loop, record: verdict }: ConcludeStep): Promise<void> {
    await approveVerdict(this.workspace, loop.scope, verdict);
    if (!this.#append(events)) return;
    if (events.some(({ type }) => type === "rejudged")) this.#adopt({ loop: loop.id, round: verdict.round });
    tidySnapshots(this.workspace.store, this.work.loops);
  }

  async #sendBrief(): Promise<Retry | undefined> {
    const { workspace, services, progress, review } = this;
    if (!review || review.look.content instanceof Failure) throw new Error("a brief takes a look at the files");
    const { request, look } = review;
    const { snapshot, subject } = review.look.content;
    const { store, label, branch } = workspace;
    const hasMoved = (): boolean => stampOf(select(store.refresh(), this.change)) !== this.#target?.stamp;
    const reviewer = services.reviewer(request.reviewer ?? look.loop?.place?.reviewer);
    const input = {
      workspace,
      ledger: store.ledger,
      request,
      look,
      snapshot,
      subject,
      hasShell: services.hasShell(reviewer.name),
    };
    // Another caller's verdict may drop the snapshot that this one is being compared with.
    const planned = await planRound(input).catch((error: unknown) => (hasMoved() ? undefined : Promise.reject(error)));
    if (!planned) return { is: "retry", because: "ledger-moved" };

    const { round, briefing, follows, folder, briefed } = planned;
    const conversation = this.#conversationFor(reviewer, review);
    const mayBeShort = briefed !== undefined && conversation.is === "present";
    let brief = planned.brief(mayBeShort ? "short" : "whole");
    let { place, hasWaited } = await reviewer.prepare(brief.prompt, conversation);
    progress.needsNewConversation = false;
    if (mayBeShort && !hasWaited && briefedAs(place, brief) !== briefed) {
      brief = planned.brief("whole");
      ({ place, hasWaited } = await reviewer.prepare(brief.prompt, { is: "present", earlier: place }));
    }
    if (hasWaited || hasMoved()) return { is: "retry", because: "ledger-moved" };

    const { newFork, ...scope } = look.scope;
    await Promise.all([keepRound(folder, snapshot, planned.reading, brief.pages), keepStart(workspace, scope)]);
    const where = { loop: look.loop?.id ?? crypto.randomUUID().slice(0, 8), round: round.id };
    const briefs = request.native || place.conversation === "" ? undefined : briefedAs(place, brief);
    const asked: Request = { turn: 0, purpose: "brief", place, shown: brief.shown, briefs };
    // A plan, a commit or a --base may start anywhere, so their calls cannot tell which work the branch's base holds.
    const landed = ["branch", "uncommitted"].includes(look.scope.kind) ? this.work.landed : [];
    const events: Event[] = [
      ...look.replaces.map(({ id }): Event => ({ type: "ended", loop: id, why: "replaced" })),
      { type: "began", loop: where.loop, label, branch, follows, scope, briefing, round },
      { type: "asked", ...where, request: asked },
    ];
    if (!record(workspace, () => (hasMoved() ? [] : events))) {
      removeFolder(folder);
      return { is: "retry", because: "ledger-moved" };
    }
    progress.hasBegun = true;
    this.#readings.set(round.id, planned.reading);
    // A call is most often killed while it waits, and should then leave no temporary folder.
    look[Symbol.dispose]();
    if (!look.loop) {
      record(workspace, () => landed.map(({ id }) => ({ type: "ended", loop: id, why: "over" })));
      for (const { round: old } of landed.flatMap(({ contents }) => contents)) removeFolder(store.snapshotFolder(old));
      sweepSnapshots(store, workspace.context.clock.moment().at);
    }
    return this.#send(reviewer, brief.prompt, where, asked);
  }

  /** A second look has a new conversation, in which repeated calls go on until it has seen all. */
  #conversationFor({ name }: Reviewer, { request, look }: { request: ReviewRequest; look: Look }): ConversationChoice {
    if (this.progress.needsNewConversation) return { is: "new" };
    if (!request.isSecondLook) return { is: "present", earlier: look.loop?.place };
    const begun = look.loop?.secondLook;
    return begun?.place.reviewer === name ? { is: "present", earlier: begun.place } : { is: "new" };
  }

  async #sendFollowUp({
    loop,
    round,
    question,
  }: Extract<Step, { is: "send"; round: unknown }>): Promise<Retry | undefined> {
    const { workspace, work } = this;
    const where = { loop: loop.id, round: round.id };
    const turn = round.answers.length;
    const first = round.requests[0]?.place;
    const folder = workspace.store.snapshotFolder(round.id);
    const { text, shown } = followUp(question, {
      work,
      nextNumber: workspace.store.ledger.nextNumber,
      loop,
      round,
      turn,
      folder,
    });
    const prompt = { text, folder, start: round.subject.start };
    const reviewer = this.services.reviewer(first?.reviewer);
    const { place, hasWaited } = await reviewer.prepare(prompt, { is: "present", earlier: first });
    if (hasWaited) return;
    const request: Request = { turn, purpose: question.purpose, place, shown };
    // A follow-up makes sense only to a model that has had the brief.
    const isHeard = place.conversation === first?.conversation;
    const event: Event = isHeard
      ? { type: "asked", ...where, request }
      : { type: "failed", ...where, failure: { is: "lost" } };
    const isNext = (): boolean =>
      this.work.loops.some(({ pending }) =>
        pending.some(({ id, requests }) => id === round.id && requests.length === turn),
      );
    if (record(workspace, () => (isNext() ? [event] : [])) && isHeard)
      return this.#send(reviewer, prompt, where, request);
  }

  /** Sends a message that is on record, and waits for its answer. */
  async #send(reviewer: Reviewer, prompt: Prompt, where: Where, request: Request): Promise<Retry | undefined> {
    if (!(await reviewer.send(prompt, request.place))) return { is: "retry", because: "reviewer-busy" };
    this.#adopt(where);
    const isGivenUp = (): boolean =>
      this.work.loops.some(({ pending }) =>
        pending.some(({ id, failure }) => id === where.round && failure?.is === "lost"),
      );
    record(this.workspace, () => (isGivenUp() ? [{ type: "asked", ...where, request }] : []));
    if (!(await this.#collect(where, request, true))) throw new Failure({ cause: "round-unfinished" });
  }
}
