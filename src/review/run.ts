// Runs the steps of a review in a cycle: read the ledger, decide the next step, perform it, and append the result to
// the ledger.
import { hasCause } from "../base/failure.ts";
import { approveVerdict } from "./change/approved.ts";
import { type CallOutcome, type CallState, decide, type Step } from "./core/decide.ts";
import type { Event } from "./core/events.ts";
import { runId } from "./core/proof.ts";
import type { Loop, Round } from "./core/records.ts";
import type { ConcludeStep, ProveStep } from "./core/round.ts";
import { runProofs } from "./exchange/proofs.ts";
import { RunState } from "./run-state.ts";
import { type Retry, sendBrief, sendFollowUp } from "./send.ts";
import { tidySnapshots } from "./store/snapshots.ts";
import { keepUnfinished, takeUnfinished } from "./store/unfinished-proofs.ts";
import { append, record } from "./write.ts";

/**
 * Performs the steps of one call, based on one look at the files. Without `review`, a run only collects the answers
 * that have already arrived, and sends nothing.
 */
export class Run extends RunState {
  async toEnd(): Promise<CallOutcome | Retry> {
    const { store, label } = this.workspace;
    const { key, subject } = this.target ?? {};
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
    if (request) await this.collect({ loop: loop.id, round: round.id }, request, false);
    return !this.progress.running.has(round.id);
  }

  get #call(): CallState {
    const { hasClaimed, own, running } = this.progress;
    return {
      review: this.review && this.target && { asked: this.review.request, target: this.target },
      hasClaimed,
      own,
      running,
      resultsOn: (subject) => this.progress.resultsOn(subject),
      readingOf: (round) => this.readingOf(round),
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
        return "round" in step ? sendFollowUp(this, step) : sendBrief(this);
      case "fail":
      case "record":
        append(this.workspace, step.events);
        break;
      case "join":
        this.adopt(step);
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
        await this.collect({ loop: step.loop.id, round: step.round.id }, step.request, step.waits === true);
    }
  }

  async #claim(events: Event[]): Promise<void> {
    this.progress.hasClaimed = append(this.workspace, events);
    if (this.progress.hasClaimed) await this.review?.onClaimed();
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
    if (events.some(({ type }) => type === "rejudged")) this.adopt({ loop: loop.id, round: verdict.round });
    tidySnapshots(this.workspace.store, this.work.loops);
  }
}
