// Sends a round's messages. Each is recorded in the ledger before it is sent, so that a later call can collect its answer.
import { Failure } from "../base/failure.ts";
import { removeFolder } from "../base/files.ts";
import type { Reviewer } from "../reviewer/index.ts";
import type { Look } from "./change/look.ts";
import type { Step } from "./core/decide.ts";
import type { Event } from "./core/events.ts";
import type { Request, Round } from "./core/records.ts";
import type { FollowUpStep } from "./core/round.ts";
import { conversationFor, type PreparedMessage, prepareBrief, prepareFollowUp } from "./exchange/message.ts";
import { type PlannedRound, planRound } from "./exchange/prepare-round.ts";
import { keepRound } from "./exchange/reading.ts";
import type { RunState, Where } from "./run-state.ts";
import { keepStart } from "./scope/keep.ts";
import { reviewerOfRound } from "./services.ts";
import { sweepSnapshots } from "./store/snapshots.ts";
import { note, record } from "./write.ts";

export type Retry = Extract<Step, { is: "retry" }>;

const LEDGER_MOVED: Retry = { is: "retry", because: "ledger-moved" };

/** Plans a round, records it in the ledger, and sends its brief. */
export async function sendBrief(state: RunState): Promise<Retry | undefined> {
  const { workspace, services, progress, review } = state;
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
    if (!state.hasMoved()) throw error;
  });
  if (!planned) return LEDGER_MOVED;

  const conversation = progress.needsNewConversation ? { is: "new" as const } : conversationFor(reviewer, planned);
  const message = await prepareBrief(reviewer, planned, conversation);
  if (!message || state.hasMoved()) return LEDGER_MOVED;
  await Promise.all([keepRound(planned, message.pages), keepStart(workspace, look.scope)]);
  const where = begin(state, look, planned, message.request);
  if (!where) {
    removeFolder(planned.folder);
    return LEDGER_MOVED;
  }
  // A call is most likely to be killed while it waits, so remove its temporary folder before the wait begins.
  look[Symbol.dispose]();
  return send(state, reviewer, where, message);
}

/**
 * Records the round and its brief. Returns undefined if another caller has changed the work since this call looked at
 * the files.
 */
function begin(
  state: RunState,
  look: Look,
  { round, briefing, follows, reading, broken }: PlannedRound,
  request: Request,
): Where | undefined {
  const { workspace } = state;
  const { label, branch } = workspace;
  const { newFork, ...scope } = look.scope;
  const where = { loop: look.loop?.id ?? crypto.randomUUID().slice(0, 8), round: round.id };
  // A review of a plan, a commit or a --base may start anywhere, so it cannot tell which work has already landed in
  // the branch's base.
  const landed = scope.kind === "branch" || scope.kind === "uncommitted" ? state.work.landed : [];
  const events: Event[] = [
    ...look.replaces.map(({ id }): Event => ({ type: "ended", loop: id, why: "replaced" })),
    { type: "began", loop: where.loop, label, branch, follows, scope, briefing, round },
    // A fixed finding whose proof fails again is reopened, and stays open until the reviewer closes it again.
    ...broken.flatMap(({ key: id, proof, otherProofs }): Event[] =>
      proof ? [{ type: "proved", id, proof, otherProofs, loop: where.loop }] : [],
    ),
    { type: "asked", ...where, request },
  ];
  if (!record(workspace, () => (state.hasMoved() ? [] : events))) return undefined;
  state.progress.hasBegun = true;
  state.progress.needsNewConversation = false;
  const base = scope.kind === "base" ? scope.follows : undefined;
  if (base) note(workspace, (notes) => (notes.base === base ? undefined : { base }));
  state.readings.set(round.id, reading);
  if (!look.loop) {
    record(workspace, () => landed.map(({ id }) => ({ type: "ended", loop: id, why: "over" })));
    sweepSnapshots(workspace.store, landed, workspace.context.clock.moment().at);
  }
  return where;
}

/** Records a further question about a round, and sends it. */
export async function sendFollowUp(
  state: RunState,
  { loop, round, question }: FollowUpStep,
): Promise<Retry | undefined> {
  const { workspace, work } = state;
  const { store } = workspace;
  const where = { loop: loop.id, round: round.id };
  const briefedAt = round.requests[0]?.place;
  const reviewer = state.services.reviewer(briefedAt?.reviewer);
  const input = { work, nextNumber: store.ledger.nextNumber, loop, round, folder: store.snapshotFolder(round.id) };
  const message = await prepareFollowUp(reviewer, question, input, workspace.checkout.root);
  if (!message) return undefined;

  const { request } = message;
  // A follow-up makes sense only in the conversation that received the brief.
  const isHeard = request.place.conversation === briefedAt?.conversation;
  const event: Event = isHeard
    ? { type: "asked", ...where, request }
    : { type: "failed", ...where, failure: { is: "lost" } };
  const isNext = (): boolean => pending(state, where)?.requests.length === request.turn;
  const isRecorded = record(workspace, () => (isNext() ? [event] : []));
  return isRecorded && isHeard ? send(state, reviewer, where, message) : undefined;
}

/** Sends a message that is already recorded in the ledger, and waits for its answer. */
async function send(
  state: RunState,
  reviewer: Reviewer,
  where: Where,
  { prompt, request }: PreparedMessage,
): Promise<Retry | undefined> {
  if (!(await reviewer.send(prompt, request.place))) return { is: "retry", because: "reviewer-busy" };
  state.adopt(where);
  // Another caller that checked after the message was recorded but before it was sent has marked it as lost. In that
  // case, record the request again.
  const isGivenUp = (): boolean => pending(state, where)?.failure?.is === "lost";
  record(state.workspace, () => (isGivenUp() ? [{ type: "asked", ...where, request }] : []));
  if (!(await state.collect(where, request, true))) throw new Failure({ cause: "round-unfinished" });
}

function pending(state: RunState, { round }: Where): Round | undefined {
  return state.work.loops.flatMap(({ pending }) => pending).find(({ id }) => id === round);
}
