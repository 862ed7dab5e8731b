import { Deadline, systemClock } from "../../src/base/time.ts";
import { interrupt, requirePane, waitForTurn } from "../../src/pane/index.ts";
import { TMUX } from "./programs.ts";

/** A context that prints nothing. */
export function quietContext(overrides = {}) {
  const ignore = () => {};
  const report = { info: ignore, warn: ignore, debug: ignore, progress: ignore };
  return { id: crypto.randomUUID(), clock: systemClock(), report, ...overrides };
}

/** Every pause is over at once, and only the clock says that it has passed. */
export function hastyClock() {
  const real = systemClock();
  let skipped = 0;
  return {
    now: () => real.now() + skipped,
    moment: () => ({ at: real.moment().at + skipped, uptime: real.moment().uptime + skipped }),
    sleep: async (ms) => {
      skipped += Math.max(0, ms);
    },
  };
}

/** A context with such a clock, on the rig's tmux server. */
function hastyContext(rig) {
  const tmux = async (args, stdin = "") => {
    const { code, stdout, stderr } = await rig.spawn([TMUX, ...args], { stdin });
    return { ok: code === 0, stdout, stderr };
  };
  return quietContext({ clock: hastyClock(), tmux });
}

/** Waits as `wait --timeout` does, by such a clock. Gives the finished turn, or the problem. */
export async function waitHastily(rig, pane, seconds) {
  const context = hastyContext(rig);
  const found = await requirePane(context, { pane });
  return waitForTurn(context, found, new Deadline(context.clock, seconds * 1000)).catch(({ problem }) => problem);
}

/** Stops the pane's turn as `interrupt` does, by such a clock. After `seconds` it runs `then`, and the clock runs true. */
export async function interruptHastily(rig, pane, seconds, then) {
  const context = hastyContext(rig);
  const { clock } = context;
  const haste = new Deadline(clock, seconds * 1000);
  const skip = clock.sleep;
  clock.sleep = async (ms) => {
    await skip(ms);
    if (!haste.passed) return;
    clock.sleep = systemClock().sleep;
    then();
  };
  return interrupt(context, await requirePane(context, { pane }));
}

/** The same until the patience of `interrupt` is at an end. It prints whether there was a turn. */
export function outlastHastily(rig, pane) {
  return rig.spawn([process.execPath, `${import.meta.dir}/hasty-interrupt.ts`, pane]);
}

/** Ends the start-up of the rig's pane as `ensure` does, by such a clock. Its warnings are on stderr. */
export function ensureHastily(rig) {
  return rig.spawn([process.execPath, `${import.meta.dir}/hasty-ensure.ts`]);
}

/** The answer to one prompt, as a round gets it from the real reviewer. */
export async function answerTo(rig, reviewer, prompt) {
  const argv = [process.execPath, `${import.meta.dir}/one-turn.ts`, reviewer];
  const { stdout, stderr } = await rig.spawn(argv, { stdin: JSON.stringify(prompt) });
  const answer = stdout && JSON.parse(stdout).answer;
  if (!answer) throw new Error(`no answer: ${stdout}${stderr}`);
  return answer;
}
