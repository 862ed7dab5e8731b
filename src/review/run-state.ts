// Holds what the steps of one run share: the look at the files, the work that it selects, and the answers' collection.
import { Failure } from "../base/failure.ts";
import type { ReviewRequest } from "./change/choose.ts";
import type { Look } from "./change/look.ts";
import { stampOf, type Target } from "./core/decide.ts";
import type { RequiredHunks } from "./core/reading.ts";
import type { Request } from "./core/records.ts";
import { type PresentChange, select, type Work } from "./core/select.ts";
import { citedVersions, eventsOf, freezeProofs } from "./exchange/collect.ts";
import { keyOf } from "./exchange/prepare-round.ts";
import { keptReading } from "./exchange/reading.ts";
import type { Progress } from "./progress.ts";
import type { Workspace } from "./scope/workspace.ts";
import type { ReviewServices } from "./services.ts";
import { record } from "./write.ts";

export type Where = { loop: string; round: string };

/** The inputs that a call of `review` has and a call of `findings` lacks. */
export interface ReviewCall {
  request: ReviewRequest;
  look: Look;
  onClaimed(): Promise<void>;
}

export class RunState {
  /** What the call is about, and the state of its work when it looked at the files. Only `review` has a target. */
  readonly target: Target | undefined;
  /** The hunks that each round's reviewer must read, for the rounds that this run has begun or looked up. */
  readonly readings = new Map<string, RequiredHunks | undefined>();

  constructor(
    readonly workspace: Workspace,
    readonly services: ReviewServices,
    readonly progress: Progress,
    public change: PresentChange,
    readonly review?: ReviewCall,
  ) {
    if (!review) return;
    const { loop, replaces, scope, content } = review.look;
    const subject = content instanceof Failure ? undefined : content.subject;
    const key = keyOf(review.request, subject);
    this.target = {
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

  /** Makes a round the call's own, so that its loop applies from now on. */
  adopt({ loop, round }: Where): void {
    this.progress.own = { loop, round };
    this.change = { ...this.change, own: [...this.change.own, loop] };
  }

  readingOf(round: string): RequiredHunks | undefined {
    const reading = this.readings.get(round) ?? keptReading(this.workspace.store.snapshotFolder(round));
    this.readings.set(round, reading);
    return reading;
  }

  /** Collects and records the outcome of a request. Returns false if the request never reached the reviewer. */
  async collect(where: Where, request: Request, wait: boolean): Promise<boolean> {
    const { workspace } = this;
    const reviewer = this.services.reviewer(request.place.reviewer);
    const outcome = await reviewer.collect(request.place, { wait });
    if (outcome.is === "running") this.progress.running.add(where.round);
    else {
      const collected = { ...where, request, outcome, reading: this.readingOf(where.round) };
      const root = request.root ?? workspace.checkout.root;
      const versions = await citedVersions(workspace, collected, root);
      const proofs =
        outcome.is === "answered" ? await freezeProofs(workspace, reviewer, this.work, where.round, root) : {};
      record(workspace, (ledger) => eventsOf({ ...collected, versions, proofs }, ledger, this.work, root));
    }
    return outcome.is !== "lost";
  }

  /** Checks whether another caller has changed the work since this call looked at the files. */
  hasMoved(): boolean {
    this.workspace.store.refresh();
    return stampOf(this.work) !== this.target?.stamp;
  }
}
