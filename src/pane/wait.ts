import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { progress } from "../base/progress.ts";
import { self } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import { type Deadline, Streak } from "../base/time.ts";
import type { Turn } from "../codex/log/turn.ts";
import { type Evidence, IDENTICAL_CAPTURES, judge } from "./judge.ts";
import { Pacer, SOON_MS } from "./pacer.ts";
import type { Sent } from "./tags.ts";
import { appearance, isAtRest, look, type View } from "./view.ts";
import { hasEnded, witnessFor } from "./witness.ts";

export interface Finished {
  view: View;
  source: "log" | "screen";
  /** Undefined if the screen decided, or if nothing was sent. */
  turn?: Turn;
  file?: string;
}

/** From one capture to the next, while they confirm a logged end. The TUI draws a frame every 8 ms at the most. */
const CONFIRM_MS = 10;
/** A screen that has not come to rest after this many quick looks is looked at slowly. */
const QUICK_LOOKS = 20;
/** While Codex works, the pause grows to this, and any line in the log resets it. */
const LONGEST_PAUSE_MS = 3000;
/** Without a log to wake us, or while a still screen is being timed. */
const SCREEN_PAUSE_MS = 1000;
/** A turn that looks over when the time runs out gets this long to prove it. */
const GRACE_MS = 4000;

/** Returns once the turn is over with an answer. Anything else is thrown. */
export async function waitForTurn(first: View, sent: Sent | undefined, deadline: Deadline): Promise<Finished> {
  const pid = sent?.pid ?? first.pane.pid;
  const witness = witnessFor(sent);
  const still = new Streak();
  using pacer = new Pacer(pid);
  let view = first;
  let pause = SOON_MS;
  let quickLooks = 0;
  let graceEnd: number | undefined;

  const known = witness(view);
  if (known.turn?.state === "running") await pacer.pause(known.file, pause, () => hasEnded(witness(view)));
  for (;;) {
    const lookedAt = performance.now();
    // The log is read after the look, so that it is whole if the look finds Codex gone.
    const now = await look(first.pane.id);
    view = now ?? view;
    const gone = !now || now.pane.pid !== pid || now.activity.state === "exited";
    const evidence: Evidence = { ...witness(view), view, gone, sent, still: still.see(appearance(view)) };
    const { turn, file } = evidence;
    const source = turn ? "log" : "screen";
    const judgement = judge(evidence);
    log.debug(
      `turn in the log: ${turn?.state ?? "none"}; identical captures: ${still.length}; ${judgement ?? "undecided"}`,
    );
    if (judgement === "done") return { view, source, turn, file };
    if (judgement) throw judgement.with({ pane: view.pane.id, source });

    const atRest = isAtRest(view);
    const looksOver = atRest || hasEnded(evidence);
    if (deadline.passed) {
      graceEnd ??= performance.now() + GRACE_MS;
      if (!looksOver || performance.now() > graceEnd) throw timedOut(view, deadline).with({ source });
    }
    progress(turn?.step ? `Codex: ${turn.step}` : "Codex is working");

    if (!looksOver) quickLooks = 0;
    if (looksOver && (!atRest || still.length < IDENTICAL_CAPTURES) && quickLooks++ < QUICK_LOOKS) {
      // Until the composer is back, no capture counts, so none needs to keep its distance.
      await Bun.sleep(atRest ? lookedAt + CONFIRM_MS - performance.now() : 1);
    } else {
      const longest = turn && !looksOver ? LONGEST_PAUSE_MS : SCREEN_PAUSE_MS;
      const ms = Math.min(pause, longest, deadline.leftMs || SOON_MS);
      pause = (await pacer.pause(file, ms, () => hasEnded(witness(view)))) ? SOON_MS : pause * 1.5;
    }
  }
}

function timedOut({ pane, activity, text }: View, deadline: Deadline): Failure {
  return new Failure(
    "timeout",
    `The turn is still going${deadline.seconds > 0 ? ` after ${deadline.seconds} s` : ""}.`,
    {
      quote: activity.state === "working" ? activity.status : lastLines(text, 8),
      next: self("wait", pane.id),
    },
  ).with({ pane: pane.id });
}
