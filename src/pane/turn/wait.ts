import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import type { Source } from "../../base/problems.ts";
import { lastLines } from "../../base/text.ts";
import type { Deadline } from "../../base/time.ts";
import { GRACE_MS } from "../../base/timings.ts";
import type { Turn } from "../../codex/log/turn.ts";
import { hasEnded, type Observation, refOf } from "../observe/observation.ts";
import { pinTurn } from "../observe/observe.ts";
import { dialogFailure } from "../observe/problems.ts";
import { type TurnState, turnState } from "../observe/turn-state.ts";
import { turnPace, watch } from "../observe/watch.ts";
import { lostFailure } from "./delivery.ts";

export interface FinishedTurn {
  observation: Observation;
  source: Source;
  /** Undefined if the screen decided, or if nothing was sent. */
  turn?: Turn;
}

/** Returns once the turn that `first` is about is over with an answer. Anything else is thrown. */
export async function waitForTurn(context: Context, first: Observation, deadline: Deadline): Promise<FinishedTurn> {
  const { report } = context;
  let last = first;
  for await (last of watch(
    context,
    pinTurn(first),
    turnPace(context, () => deadline.leftMs),
  )) {
    const { activity, logged, still } = last;
    const state = turnState(last);
    report.debug(
      `turn in the log: ${logged.turn?.state ?? "none"}; identical captures: ${still.captures}; ${state.is}`,
    );
    if (state.is === "answered") return { observation: last, source: state.source, turn: state.turn };
    if (state.is === "none") return { observation: last, source: "screen" };
    await throwIfFinal(last, state);

    const looksOver = activity.state === "idle" || activity.state === "needs-input" || hasEnded(logged);
    if (looksOver ? deadline.passedBy(GRACE_MS) : deadline.passed) break;
    report.progress(state.is === "running" && state.step ? `Codex: ${state.step}` : "Codex is working");
  }
  throw new Failure({
    cause: "turn-running",
    pane: refOf(last),
    seconds: deadline.ms / 1000,
    quote: whatItShows(last),
    source: sourceOf(last),
  });
}

async function throwIfFinal(observation: Observation, state: TurnState): Promise<void> {
  const [pane, source] = [refOf(observation), sourceOf(observation)];
  if (state.is === "failed")
    throw new Failure({ cause: "turn-failed", reviewer: "codex", pane, failure: state.failure, source });
  if (state.is === "blocked") throw dialogFailure(observation, state.dialog, "turn", { source });
  if (state.is === "lost") throw await lostFailure(observation, source);
  if (state.is === "unended") throw new Failure({ cause: "no-log", pane, why: "unended", source });
}

function sourceOf({ logged }: Observation): Source {
  return logged.turn ? "log" : "screen";
}

function whatItShows({ activity, logged, text }: Observation): string {
  if (logged.turn?.question) return `Codex has asked, and may be waiting for the answer:\n${logged.turn.question}`;
  return activity.state === "working" ? activity.status : lastLines(text, 8);
}
