import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { progress } from "../base/progress.ts";
import { self } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import { type Deadline, Streak } from "../base/time.ts";
import { type Dialog, isTrustDialog } from "../codex/dialog.ts";
import { lostStartUpRace } from "../codex/launch.ts";
import { captureText } from "../tmux/panes.ts";
import { retag } from "../tmux/write.ts";
import { isOccupied } from "./delivery.ts";
import { busy, ensureCommand, needsInput } from "./failures.ts";
import { findPane } from "./find.ts";
import {
  createPane,
  type LaunchRequest,
  relaunch,
  startedDuringThisCall,
  wantsOtherConversation,
  wantsOtherSettings,
} from "./launch.ts";
import { acceptTrust, obstacleToTrust } from "./trust.ts";
import { appearance, isDoubtful, look, type View } from "./view.ts";

export const STARTUP_SECONDS = 100;

/** A race with another caller, another Codex or a server that is just exiting is lost only so often. */
const ATTEMPTS = 5;
/** How long a start-up screen must hold still to be taken for what it seems: a view with no menu, or a bare composer. */
const UNVOUCHED_MS = 3000;
/** How long the trust dialog may stay up after its Enter. */
const TRUST_MS = 10_000;

/** Finds or launches the checkout's pane, and returns once Codex takes input. `found` is a fresh look, if there is one. */
export async function ensure(
  request: LaunchRequest,
  deadline: Deadline,
  found: View | undefined,
): Promise<{ view: View; launched: boolean }> {
  let { view, launched } = found ? { view: found, launched: false } : await create(request);
  const still = new Streak();
  let startingPid: number | undefined;
  let races = 0;

  for (;;) {
    const { activity, pane } = view;
    const otherConversation = wantsOtherConversation(view, request);
    still.see(appearance(view));

    if (activity.state === "exited") {
      if (startedDuringThisCall(view) || pane.pid === startingPid) {
        const lastWords = lastLines((await captureText(pane.id, 100)) ?? "");
        if (!lostStartUpRace(lastWords) || ++races > ATTEMPTS) throw await launchFailed(view, lastWords);
      }
      launched = (await relaunch(view, request)) || launched;
    } else if (otherConversation || (wantsOtherSettings(view, request) && activity.state !== "starting")) {
      if (activity.state === "needs-input" && activity.midTurn) {
        throw needsInput(view, activity.dialog, "Codex is asking for a decision, so it was not relaunched.");
      }
      if (isOccupied(view)) throw busy(view);
      launched = (await relaunch(view, request)) || launched;
    } else if (!view.launch) {
      log.warn(`codex-pane.sh launched ${pane.id}, so it runs with its own settings and only its screen can be read.`);
      return { view, launched };
    } else if (activity.state === "needs-input") {
      await passDialog(view, activity.dialog, still);
    } else if (activity.state !== "starting") {
      return { view, launched };
    } else if (view.looksReady && still.ms >= UNVOUCHED_MS && (await retag(pane, { stage: "ready" }))) {
      log.warn("Codex does not publish its state in the pane's title, so only its screen can be read.");
    }

    if (activity.state === "starting") startingPid = pane.pid;
    if (deadline.passed && (activity.state === "starting" || still.length > 3)) throw timedOut(view, deadline);
    progress("Codex is starting");
    await Bun.sleep(still.ms < 2000 ? 25 : 250);
    view = await lookAgain(view);
  }
}

async function create(request: LaunchRequest): Promise<{ view: View; launched: boolean }> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const launched = await createPane(request);
    const view = await findPane(request.root);
    if (view) return { view, launched };
  }
  throw new Failure("launch-failed", "tmux did not keep the new pane.", { next: self("doctor") });
}

/** Accepts folder trust, and throws for any other dialog once it is certain to be one. */
async function passDialog(view: View, dialog: Dialog, still: Streak): Promise<void> {
  if (still.length < 2) return;
  const isTrust = !view.thread && view.sent?.pid !== view.pane.pid && isTrustDialog(dialog);
  if (isTrust && view.stage === "") {
    const folder = await obstacleToTrust(view);
    if (!folder) return acceptTrust(view);
    throw needsInput(view, dialog, `Trust would run the commands configured in ${folder}, so it is left to the user.`);
  }
  const patience = isTrust ? TRUST_MS : isDoubtful(view) ? UNVOUCHED_MS : 100;
  if (still.ms >= patience) throw needsInput(view, dialog, "Codex is asking for a decision; no key was pressed.");
}

async function lookAgain(before: View): Promise<View> {
  const view = await look(before.pane.id);
  if (view?.repo === before.repo) return view;
  throw new Failure("launch-failed", "The pane was closed while Codex started.", { next: ensureCommand(before) });
}

async function launchFailed({ pane }: View, quote: string): Promise<Failure> {
  await retag(pane, { stage: "failed" });
  return new Failure("launch-failed", "Codex exited as it started.", { quote, next: self("doctor") }).with({
    pane: pane.id,
  });
}

function timedOut(view: View, deadline: Deadline): Failure {
  return new Failure("timeout", `Codex is not taking input after ${deadline.seconds} s; nothing was sent.`, {
    quote: lastLines(view.text),
    next: "repeat the call to go on waiting, or with --fresh once what blocks the pane is mended",
  }).with({ pane: view.pane.id });
}
