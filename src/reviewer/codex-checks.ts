// What `doctor` tries of Codex.

import { attempt, type Check, fail, ok, warn } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import { messageOf, problemOf } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import { lastLines } from "../base/text.ts";
import { STARTUP_MS } from "../base/timings.ts";
import { allowRulesIn, configFile, customProviderOf, ownConfigFolder, readConfig } from "../codex/config.ts";
import { isTooOld, probeCodex, versionIn } from "../codex/diagnostics.ts";
import { OLDEST_VERSION, TESTED_VERSIONS } from "../codex/versions.ts";
import { closePane, ensureWithLog, findPane, type LaunchRequest, launchOf, TRIAL_SUFFIX } from "../pane/index.ts";
import { listTaggedPanes } from "../tmux/panes.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import { checkConfinement, checkProofs } from "./trials.ts";

const [NEWEST_VERSION = ""] = TESTED_VERSIONS;

export async function checkCodexSetUp(
  context: Context,
  launch: LaunchRequest,
  { hasGit }: { hasGit: boolean },
): Promise<Check[]> {
  const tmux = await attempt("tmux", () => checkTmuxVersion(context));
  const reachSocket = async (): Promise<string> => `reachable, Codex panes: ${(await listTaggedPanes(context)).length}`;
  const basics = [tmux, ...(tmux.status === "ok" ? [await attempt("tmux socket", reachSocket)] : [])];
  if (!hasGit) return basics;
  const { started, fault } = basics.every(({ status }) => status === "ok") ? await checkLaunch(context, launch) : {};
  const codex = started?.status === "fail" ? [] : await checkCodex(launch.root, fault);
  return [...basics, ...(started ? [started] : []), ...codex];
}

/** By the path that `ask` takes, in a pane of its own, so that the checkout's is not disturbed. */
async function checkLaunch(context: Context, launch: LaunchRequest): Promise<{ started: Check; fault?: string }> {
  const alias = launch.root + TRIAL_SUFFIX;
  const close = async (): Promise<void> => {
    const found = await findPane(context, alias);
    if (found) await closePane(context, found, { ifIdle: false });
  };
  try {
    await close();
    const { observation } = await ensureWithLog(context, { ...launch, alias }, STARTUP_MS, undefined);
    const { fault } = launchOf(observation.origin) ?? {};
    return { started: ok("launch", "Codex starts in a pane, and takes input"), fault };
  } catch (error) {
    return { started: describeLaunchProblem(problemOf(error)) };
  } finally {
    await close().catch(() => {});
  }
}

/** The trial's pane is gone by the time that this is read, so no cure may name it. */
function describeLaunchProblem(problem: Problem): Check {
  const failed = (name: string): Check => ({ name, status: "fail", problem });
  if (problem.cause === "dialog") {
    const { text } = problem.dialog;
    if (/Sign in with/.test(text)) return fail("sign-in", "auth: Codex is not signed in", "codex login");
    return fail("launch", `Codex is asking for a decision\n${text}`, "run codex in this checkout, and decide there");
  }
  if (problem.cause === "turn-failed")
    return fail("sign-in", `auth: the sign-in has lapsed\n${problem.failure.quote}`, "codex login");
  if (problem.cause === "not-ready") {
    return fail(
      "login shell",
      `Codex did not start\n${problem.quote}`,
      "make the shell's rc files finish without asking anything, and without exec of another shell",
    );
  }
  if (problem.cause !== "launch-failed") return failed(problem.cause === "old-program" ? "codex" : "launch");
  if (problem.config) return failed("codex config");
  return problem.why === "not-found"
    ? failed("codex")
    : fail(
        "launch",
        `Codex exited as it started\n${problem.quote}`,
        "run codex in this checkout, and mend what it says",
      );
}

async function checkCodex(root: string, fault: string | undefined): Promise<Check[]> {
  const [probe, confinement] = await Promise.all([
    probeCodex(root, ["home", "path", "version", "sandbox"]),
    checkConfinement(root, fault),
  ]);
  const { home, path, sandbox } = probe;
  const version = versionIn(probe);
  if (!home || !version)
    return [warn("codex", "its version could not be asked for", "check that codex --version works in a new terminal")];

  const isInRange = !isTooOld(version) && Bun.semver.order(version, NEWEST_VERSION) <= 0;
  const range = `${version} is not among the tested versions (${OLDEST_VERSION} to ${NEWEST_VERSION})${isTooOld(version) ? ": it is too old" : ""}`;
  const rules = confinement.status === "ok" && version === NEWEST_VERSION ? [] : allowRulesIn(home.output);
  const folder = ownConfigFolder(root, home.output);
  const checks = [
    isInRange
      ? ok("codex", `${version} at ${path?.output}`)
      : warn("codex", range, `if it misbehaves, npm install -g @openai/codex@${NEWEST_VERSION}`),
    checkConfig(home.output),
    sandbox?.ok
      ? ok("sandbox", "starts")
      : fail(
          "sandbox",
          `it does not start, so Codex can read nothing\n${lastLines(sandbox?.output ?? "", 3)}`,
          "on Linux, install bubblewrap and allow unprivileged user namespaces",
        ),
    sandbox?.ok && confinement,
    sandbox?.ok && (await checkProofs(root, { mustRun: !fault && confinement.status === "ok" })),
    rules.length > 0 &&
      warn(
        "allow rules",
        `commands allowed by ${rules.join(", ")} may run outside the sandbox`,
        "remove the rules that a reviewer should not have, or upgrade Codex",
      ),
    folder &&
      warn(
        ".codex/ folder",
        `${folder} could run commands, so Codex is launched without it`,
        "none is needed; --sandbox config uses it",
      ),
  ];
  return checks.filter((check) => typeof check === "object");
}

function checkConfig(home: string): Check {
  try {
    const provider = customProviderOf(readConfig(home));
    return ok("sign-in", provider ? `none is needed with the provider ${provider}` : "signed in");
  } catch (error) {
    return warn(
      "codex config",
      `it cannot be read, so its MCP servers stay on and its denials are lost\n${messageOf(error)}`,
      `mend ${configFile(home)}`,
    );
  }
}
