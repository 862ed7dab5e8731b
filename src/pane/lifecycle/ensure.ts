import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { warnOfExposed } from "../../base/secret-list.ts";
import { lastLines } from "../../base/text.ts";
import type { Deadline } from "../../base/time.ts";
import { EXPECTANT_PAUSE_MS, GRACE_MS, SCREEN_ONLY_MS, SHORTEST_PAUSE_MS } from "../../base/timings.ts";
import { configFile, ownConfigFolder } from "../../codex/config.ts";
import { isOutdated } from "../../codex/denied.ts";
import { isTooOld, probeCodex, versionIn } from "../../codex/diagnostics.ts";
import { classifyError } from "../../codex/errors.ts";
import { ENTER } from "../../codex/input.ts";
import { lostStartUpRace, rejectsConfig } from "../../codex/launch.ts";
import { profileFault } from "../../codex/profile-trial.ts";
import { OLDEST_VERSION } from "../../codex/versions.ts";
import { mainCheckout } from "../../git/checkout.ts";
import { captureText } from "../../tmux/panes.ts";
import { guardedWrite, retag } from "../../tmux/write.ts";
import { findPane } from "../observe/find.ts";
import { type Observation, refOf } from "../observe/observation.ts";
import { busyFailure, dialogFailure } from "../observe/problems.ts";
import { launchOf } from "../observe/tags.ts";
import { type Pace, watch } from "../observe/watch.ts";
import { type ConfinedRequest, createPane, type LaunchRequest, relaunch, withSecrets } from "./launch.ts";
import { type StartupStep, startupStep } from "./startup.ts";
import { closeStrandedPanes } from "./sweep.ts";

export interface Ensured {
  observation: Observation;
  launched: boolean;
}

/** A race with another caller, another Codex or a server that is just exiting is lost only so often. */
const ATTEMPTS = 5;
/** A guard refuses when the pane has changed, which a pane that is to be relaunched does not keep doing. */
const MOST_REFUSALS = 30;

const STARTUP_PACE: Pace = {
  pauseMs: ({ still }) => (still.ms < SCREEN_ONLY_MS ? SHORTEST_PAUSE_MS : EXPECTANT_PAUSE_MS),
};

/** Finds or launches the checkout's pane, and returns once Codex takes input. `found` is a fresh look, if there is one. */
export async function ensure(
  context: Context,
  asked: LaunchRequest,
  deadline: Deadline,
  found: Observation | undefined,
): Promise<Ensured> {
  const request = await withSecrets(asked);
  const first = found ? { observation: found, launched: false } : await create(context, request);
  const startup = new Startup(context, request, first.launched);
  const launchBefore = found && launchOf(found.origin)?.at;
  let startingLaunch: number | undefined;

  for await (const observation of watch(context, first.observation, STARTUP_PACE)) {
    const pane = refOf(observation);
    if (observation.isClosed) throw new Failure({ cause: "launch-failed", pane, quote: "", why: "closed" });
    const launch = launchOf(observation.origin);
    const isNew = launch !== undefined && (launch.at !== launchBefore || launch.call === context.id);
    const step = startupStep(observation, request, {
      isNew,
      wasStarting: launch !== undefined && launch.at === startingLaunch,
      isOutdated:
        (request.restricted && !launch?.restricted) ||
        (request.sandbox === "read-only" && isOutdated(launch?.denied, request.secrets.denied)),
    });
    if (step.is === "ready") return startup.ready(observation);
    await startup.take(step, observation);

    const isStarting = observation.activity.state === "starting";
    if (isStarting) startingLaunch = launch?.at;
    if (isStarting ? deadline.passed : deadline.passedBy(GRACE_MS)) {
      throw new Failure({ cause: "not-ready", pane, quote: lastLines(observation.text), seconds: deadline.ms / 1000 });
    }
    context.report.progress("Codex is starting");
  }
  throw new Failure({ cause: "pane-not-kept" });
}

async function create(context: Context, request: ConfinedRequest): Promise<Ensured> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const launched = await createPane(context, request);
    if (launched) await closeStrandedPanes(context);
    const observation = await findPane(context, request.alias ?? request.root);
    if (observation) return { observation, launched };
  }
  throw new Failure({ cause: "pane-not-kept" });
}

/** Carries out the steps of one call. */
class Startup {
  #retries = 0;
  #refusals = 0;

  constructor(
    private readonly context: Context,
    private readonly request: ConfinedRequest,
    private launched: boolean,
  ) {}

  ready(observation: Observation): Ensured {
    const { by } = observation.origin;
    if (by !== "us") {
      const who = by === "script" ? "codex-pane.sh" : "A newer release of codex-pane";
      this.context.report.warn(
        `${who} launched ${observation.pane.id}, so it runs with its own settings and only its screen can be read.`,
      );
    }
    const fault = launchOf(observation.origin)?.fault;
    if (fault) {
      this.context.report.warn(
        `The permission profile fails here (${fault}), so the reviewer is read-only but can read secrets: those of the checkout, such as .env, and of the home folder, such as ~/.ssh.`,
      );
    } else warnOfExposed(this.context, this.request.secrets);
    return { observation, launched: this.launched };
  }

  async take(step: StartupStep, observation: Observation): Promise<void> {
    const { context } = this;
    switch (step.is) {
      case "relaunch":
        return this.#relaunch(observation, true);
      case "failed":
        return this.#retryOrFail(observation);
      case "busy":
        throw step.dialog ? dialogFailure(observation, step.dialog, "relaunch") : busyFailure(observation);
      case "accept":
        return this.#accept(observation, step);
      case "blocked":
        if (!observation.thread) await this.#refuseOldCodex();
        throw dialogFailure(observation, step.dialog, "start");
      case "shell-prompt":
        throw new Failure({
          cause: "not-ready",
          pane: refOf(observation),
          quote: lastLines(observation.text),
          isShellPrompt: true,
        });
      case "ready-without-title":
        await this.#refuseOldCodex();
        if (await retag(context, observation.pane, { stage: "ready" })) {
          context.report.warn("Codex does not publish its state in the pane's title, so only its screen can be read.");
        }
    }
  }

  async #relaunch(observation: Observation, confined: boolean, fault?: string): Promise<void> {
    const isDone = await relaunch(this.context, observation, this.request, { confined, fault });
    this.launched ||= isDone;
    if (!isDone && ++this.#refusals > MOST_REFUSALS) {
      throw new Failure({ cause: "launch-failed", pane: refOf(observation), quote: "", why: "guard" });
    }
  }

  async #retryOrFail(observation: Observation): Promise<void> {
    const { context, request } = this;
    const { pane, origin, home } = observation;
    const quote = lastLines((await captureText(context, pane.id, 100)) ?? "").replace(/^\s*─+\n/gm, "");
    const confined = launchOf(origin)?.confined === true;
    if (lostStartUpRace(quote) && ++this.#retries <= ATTEMPTS)
      return this.#relaunch(observation, confined, launchOf(origin)?.fault);
    const fault = confined && request.sandbox === "read-only" ? profileFault(quote) : undefined;
    if (fault) return this.#relaunch(observation, false, fault);

    await retag(context, pane, { stage: "failed" });
    const ref = refOf(observation);
    if (/codex: (command )?not found/.test(quote))
      throw new Failure({ cause: "launch-failed", pane: ref, quote, why: "not-found" });
    if (classifyError({ message: quote }).code === "auth") {
      throw new Failure({ cause: "turn-failed", reviewer: "codex", pane: ref, failure: { code: "auth", quote } });
    }
    await this.#refuseOldCodex();
    throw new Failure({
      cause: "launch-failed",
      pane: ref,
      quote,
      config: home && rejectsConfig(quote) ? configFile(home) : undefined,
    });
  }

  /** Trust covers a worktree's main checkout too, and would run the commands in either's `.codex/`. */
  async #accept(observation: Observation, { dialog, known }: Extract<StartupStep, { is: "accept" }>): Promise<void> {
    const { context } = this;
    const { root } = this.request;
    if (known.grantsTrust) {
      const config =
        ownConfigFolder(root, observation.home) ?? ownConfigFolder(await mainCheckout(root), observation.home);
      if (config) throw dialogFailure(observation, dialog, "start", { config });
    }
    const isPressed = await guardedWrite(context, observation.pane, { ...ENTER, tags: { stage: "trusted" } });
    if (isPressed) context.report.info(known.notice(root));
  }

  /** Asking for the version takes time, so it is done only once start-up has gone wrong. */
  async #refuseOldCodex(): Promise<void> {
    const version = versionIn(await probeCodex(this.request.root, ["version"]));
    if (version && isTooOld(version))
      throw new Failure({ cause: "old-program", program: "codex", version, oldest: OLDEST_VERSION });
  }
}
