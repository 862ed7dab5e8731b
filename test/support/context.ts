import { Deadline, systemClock } from "../../src/base/time.ts";
import { requirePane, waitForTurn } from "../../src/pane/index.ts";
import { TMUX } from "./programs.ts";

/** A context that prints nothing. */
export function quietContext(overrides = {}) {
  const ignore = () => {};
  const report = { info: ignore, warn: ignore, debug: ignore, progress: ignore };
  return { id: crypto.randomUUID(), clock: systemClock(), report, ...overrides };
}

/** A context on the rig's tmux server, in which every pause is over at once and only the clock says that it has passed. */
function hastyContext(rig) {
  const real = systemClock();
  let skipped = 0;
  const clock = {
    now: () => real.now() + skipped,
    moment: () => ({ at: real.moment().at + skipped, uptime: real.moment().uptime + skipped }),
    sleep: async (ms) => {
      skipped += Math.max(0, ms);
    },
  };
  const tmux = async (args, stdin = "") => {
    const { code, stdout, stderr } = await rig.spawn([TMUX, ...args], { stdin });
    return { ok: code === 0, stdout, stderr };
  };
  return quietContext({ clock, tmux });
}

/** Waits as `wait --timeout` does, by such a clock. Gives the finished turn, or the problem. */
export async function waitHastily(rig, pane, seconds) {
  const context = hastyContext(rig);
  const found = await requirePane(context, { pane });
  return waitForTurn(context, found, new Deadline(context.clock, seconds * 1000)).catch(({ problem }) => problem);
}
