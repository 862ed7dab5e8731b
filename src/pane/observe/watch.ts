// The one loop that polls a pane.
import type { Context } from "../../base/context.ts";
import { Pacer } from "../../base/pacer.ts";
import {
  CAPTURE_GAP_MS,
  EXPECTANT_PAUSE_MS,
  IDENTICAL_CAPTURES,
  LONGEST_PAUSE_MS,
  SCREEN_PAUSE_MS,
  SHORTEST_PAUSE_MS,
} from "../../base/timings.ts";
import { hasEnded, type LoggedTurn, type Observation } from "./observation.ts";
import { observeAgain } from "./observe.ts";
import { occupancy } from "./occupancy.ts";

export interface Pace {
  /** The pause after an observation. `grown` is what it would be, had it grown by half each time that nothing stirred. */
  pauseMs(observation: Observation, grown: number): number;
  /** Whether what the log now says is worth a look at once. */
  isUrgent?(logged: LoggedTurn): boolean;
  /** Whether what the log now says ends the watch, with no further look. */
  isEnough?(logged: LoggedTurn): boolean;
}

/** A screen that has not come to rest after this many quick looks is looked at slowly. */
const QUICK_LOOKS = 20;
/** A screen that has changed this often will not come to rest by itself. */
const MOST_CHANGES = 10;

/** Yields `first`, and then each new observation until the caller has seen enough. */
export async function* watch(context: Context, first: Observation, pace: Pace): AsyncGenerator<Observation, void> {
  using pacer = new Pacer(context.clock, first.pane.pid);
  let grown = SHORTEST_PAUSE_MS;
  for (let observation = first; ; observation = await observeAgain(context, observation)) {
    yield observation;
    const last = observation;
    const readLog = (): LoggedTurn => last.follower.read(last);
    const isUrgent = (): boolean => {
      const logged = readLog();
      return pace.isEnough?.(logged) === true || pace.isUrgent?.(logged) === true;
    };
    const file = pace.isUrgent || pace.isEnough ? last.logged.file : undefined;
    const hasStirred = await pacer.pause(file, pace.pauseMs(last, grown), isUrgent);
    grown = hasStirred ? EXPECTANT_PAUSE_MS : grown * 1.5;
    if (pace.isEnough?.(readLog())) return;
  }
}

/** For what is expected at any moment, such as a redraw. */
export const EXPECTANT: Pace = { pauseMs: (_, grown) => Math.min(grown, EXPECTANT_PAUSE_MS) };

/** For a turn: seldom while it runs, and quickly while the captures that confirm its end are taken. */
export function turnPace({ clock }: Context, leftMs: () => number): Pace {
  let quickLooks = 0;
  // Noted before each pause, since reading on in the log updates the very turn that the last observation holds.
  let hadEnded = false;
  return {
    isUrgent: (logged) => hasEnded(logged) && !hadEnded,
    pauseMs({ activity, logged, still, lookedAt }, grown) {
      const isAtRest = still.captures > 0 && (activity.state === "idle" || activity.state === "needs-input");
      hadEnded = hasEnded(logged);
      const looksOver = isAtRest || hadEnded;
      quickLooks = looksOver ? quickLooks + 1 : 0;
      if (looksOver && (!isAtRest || still.captures < IDENTICAL_CAPTURES) && quickLooks <= QUICK_LOOKS) {
        // Until the composer is back, no capture counts, so none needs to keep its distance.
        return isAtRest ? lookedAt + CAPTURE_GAP_MS - clock.now() : 0;
      }
      const longest = logged.turn && !looksOver ? LONGEST_PAUSE_MS : SCREEN_PAUSE_MS;
      const shortest = logged.turn ? EXPECTANT_PAUSE_MS : 0;
      return Math.min(
        Math.max(grown, shortest),
        looksOver ? SCREEN_PAUSE_MS / 4 : longest,
        leftMs() || EXPECTANT_PAUSE_MS,
      );
    },
  };
}

/** The first observation for which `isIt` holds. */
export async function watchUntil(
  context: Context,
  first: Observation,
  isIt: (observation: Observation) => boolean,
  pace: Pace = EXPECTANT,
): Promise<Observation> {
  let last = first;
  for await (last of watch(context, first, pace)) if (isIt(last)) break;
  return last;
}

/** Looks until the pane's occupancy is sure, or its screen has kept changing. A redraw can fake a dialog or a draft. */
export function observeUntilStable(context: Context, first: Observation): Promise<Observation> {
  let changes = 0;
  return watchUntil(context, first, (observation) => {
    if (observation.still.captures === 1) changes++;
    return occupancy(observation).is !== "unsure" || changes > MOST_CHANGES;
  });
}
