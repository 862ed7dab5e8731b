import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { lastLines } from "../../base/text.ts";
import type { Deadline } from "../../base/time.ts";
import { EXPECTANT_PAUSE_MS, GRACE_MS, SCREEN_ONLY_MS, SHORTEST_PAUSE_MS } from "../../base/timings.ts";
import { configFile, projectConfigFolder } from "../../codex/config.ts";
import { probeCodex, versionIn } from "../../codex/diagnostics.ts";
import { classifyError } from "../../codex/errors.ts";
import { sweepHomes, userHomeOf } from "../../codex/home.ts";
import { sandboxFailure } from "../../codex/host.ts";
import { ENTER } from "../../codex/input.ts";
import { lostStartUpRace, rejectsConfig } from "../../codex/launch.ts";
import { countProjectSkills } from "../../codex/skills.ts";
import { sandboxFaultIn } from "../../codex/trial.ts";
import { isTooOld, OLDEST_VERSION } from "../../codex/versions.ts";
import { mainCheckout } from "../../git/checkout.ts";
import { captureText } from "../../tmux/panes.ts";
import { guardedWrite, retag } from "../../tmux/write.ts";
import { findPane } from "../observe/find.ts";
import { type Observation, refOf } from "../observe/observation.ts";
import { busyFailure, dialogFailure, hasRefusedSignIn, lapsedSignInFailure } from "../observe/problems.ts";
import { launchOf } from "../observe/tags.ts";
import { type Pace, watch } from "../observe/watch.ts";
import { createPane, type LaunchRequest, type ProtectedRequest, relaunch, withProtection } from "./launch.ts";
import { exposesNewFiles, lacksProtection } from "./protection.ts";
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
  const request = await withProtection(asked);
  const first = found ? { observation: found, launched: false } : await create(context, request);
  const startup = new Startup(context, request, first.launched);
  const launchBefore = found && launchOf(found.origin)?.at;
  let startingLaunch: number | undefined;

  const skills = countProjectSkills(first.observation.repo);
  for await (const observation of watch(context, first.observation, STARTUP_PACE)) {
    const pane = refOf(observation);
    if (observation.isClosed) throw new Failure({ cause: "launch-failed", pane, quote: "", why: "closed" });
    const launch = launchOf(observation.origin);
    const isNew = launch !== undefined && (launch.at !== launchBefore || launch.call === context.id);
    const step = startupStep(observation, request, {
      isNew,
      skills,
      wasStarting: launch !== undefined && launch.at === startingLaunch,
      // A launch that has just been made is as current as it can be, however often a folder changes.
      isOutdated: lacksProtection(observation, request.protection) || (!isNew && exposesNewFiles(observation)),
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

async function create(context: Context, request: ProtectedRequest): Promise<Ensured> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const launched = await createPane(context, request);
    if (launched) {
      await closeStrandedPanes(context);
      sweepHomes();
    }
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
    private readonly request: ProtectedRequest,
    private launched: boolean,
  ) {}

  ready(observation: Observation): Ensured {
    if (observation.origin.by !== "us") {
      this.context.report.warn(
        `A newer release of codex-pane launched ${observation.pane.id}, so it runs with its own settings and only its screen can be read.`,
      );
    }
    return { observation, launched: this.launched };
  }

  async take(step: StartupStep, observation: Observation): Promise<void> {
    const { context } = this;
    switch (step.is) {
      case "relaunch":
        return this.#relaunch(observation);
      case "failed":
        return this.#retryOrFail(observation);
      case "busy":
        throw step.dialog ? dialogFailure(observation, step.dialog, "relaunch") : busyFailure(observation);
      case "accept":
        return this.#accept(observation, step);
      case "blocked":
        if (hasRefusedSignIn(observation, step.dialog)) throw lapsedSignInFailure(observation);
        throw dialogFailure(observation, step.dialog, "start");
      case "shell-prompt":
        throw new Failure({
          cause: "not-ready",
          pane: refOf(observation),
          quote: lastLines(observation.text),
          isShellPrompt: true,
        });
      case "ready-without-title":
        if (await retag(context, observation.pane, { stage: "ready" })) {
          context.report.warn("Codex does not publish its state in the pane's title, so only its screen can be read.");
        }
    }
  }

  async #relaunch(observation: Observation): Promise<void> {
    const isDone = await relaunch(this.context, observation, this.request);
    this.launched ||= isDone;
    if (!isDone && ++this.#refusals > MOST_REFUSALS) {
      throw new Failure({ cause: "launch-failed", pane: refOf(observation), quote: "", why: "guard" });
    }
  }

  async #retryOrFail(observation: Observation): Promise<void> {
    const { context } = this;
    const { pane, home } = observation;
    const quote = lastLines((await captureText(context, pane.id, 100)) ?? "").replace(/^\s*─+\n/gm, "");
    if (lostStartUpRace(quote) && ++this.#retries <= ATTEMPTS) return this.#relaunch(observation);

    await retag(context, pane, { stage: "failed" });
    const ref = refOf(observation);
    if (/codex: (command )?not found/.test(quote))
      throw new Failure({ cause: "launch-failed", pane: ref, quote, why: "not-found" });
    if (classifyError({ message: quote }).code === "auth") throw lapsedSignInFailure(observation, quote);
    await this.#refuseOldCodex();
    const fault = sandboxFaultIn(quote);
    if (fault) throw sandboxFailure(fault);
    throw new Failure({
      cause: "launch-failed",
      pane: ref,
      quote,
      config: home && rejectsConfig(quote) ? configFile(userHomeOf(home) ?? home) : undefined,
    });
  }

  async #accept(observation: Observation, { dialog, known }: Extract<StartupStep, { is: "accept" }>): Promise<void> {
    const { context } = this;
    const { root, sandbox } = this.request;
    // In the user's own home, trust is saved for the main checkout too, and would run the commands in either's `.codex/`.
    if (known.grantsTrust) {
      const folders = sandbox === "config" ? [root, await mainCheckout(root)] : [root];
      const config = folders.map(projectConfigFolder).find((folder) => folder && folder !== observation.home);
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
