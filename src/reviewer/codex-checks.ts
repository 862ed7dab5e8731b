// Runs the checks that `doctor` makes of the Codex setup.

import { attempt, type Check, fail, ok, warn } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import { problemOf } from "../base/failure.ts";
import { isWithin, stateFolder } from "../base/files.ts";
import type { Problem } from "../base/problems.ts";
import { STARTUP_MS } from "../base/timings.ts";
import { type Access, readAccess } from "../codex/access-record.ts";
import { customProviderOf, projectConfigFolder, readConfig } from "../codex/config.ts";
import { probeCodex, versionIn } from "../codex/diagnostics.ts";
import { isSignInDialog } from "../codex/dialog.ts";
import { supportFolder, workFolder } from "../codex/folders.ts";
import { signInCommand } from "../codex/sign-in.ts";
import { OLDEST_VERSION, TESTED_VERSIONS } from "../codex/versions.ts";
import { closePane, ensureWithLog, findPane, type LaunchRequest, removeScratch, TRIAL_SUFFIX } from "../pane/index.ts";
import { listTaggedPanes } from "../tmux/panes.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import { checkProofs, checkToolchains } from "./trials.ts";

const [NEWEST_VERSION = ""] = TESTED_VERSIONS;
const SYSTEM_PATH = /^\/(usr|s?bin|lib\w*|etc|opt)(\/|$)/;

export async function checkCodexSetUp(
  context: Context,
  launch: LaunchRequest,
  { hasGit }: { hasGit: boolean },
): Promise<Check[]> {
  const tmux = await attempt("tmux", () => checkTmuxVersion(context));
  const reachSocket = async (): Promise<string> => `reachable, Codex panes: ${(await listTaggedPanes(context)).length}`;
  const basics = [tmux, ...(tmux.status === "ok" ? [await attempt("tmux socket", reachSocket)] : [])];
  if (!hasGit || basics.some(({ status }) => status !== "ok")) return basics;
  const launched = await checkLaunch(context, launch);
  if (launched.some(({ status }) => status === "fail")) return [...basics, ...launched];
  return [...basics, ...launched, ...(await checkCodex(launch))];
}

/** Launches Codex the same way as `ask`, but in a separate pane, so that the checkout's pane is not disturbed. */
async function checkLaunch(context: Context, launch: LaunchRequest): Promise<Check[]> {
  const alias = launch.root + TRIAL_SUFFIX;
  const close = async (): Promise<void> => {
    const found = await findPane(context, alias);
    if (!found) return;
    await closePane(context, found, { ifIdle: false });
    await removeScratch(alias);
  };
  try {
    await close();
    await ensureWithLog(context, { ...launch, alias }, STARTUP_MS, undefined);
    const access = readAccess(supportFolder(alias));
    return [ok("launch", "Codex starts in a pane, and takes input"), ...(access ? describeAccess(access) : [])];
  } catch (error) {
    return [describeLaunchProblem(problemOf(error))];
  } finally {
    await close().catch(() => {});
  }
}

function describeAccess({ wanted, inherited, hasLoopback }: Access): Check[] {
  const isOurs = (path: string): boolean => [stateFolder(), workFolder()].some((folder) => isWithin(folder, path));
  const outside = [...new Set(wanted)].filter((path) => !isOurs(path) && !SYSTEM_PATH.test(path));
  const paths = outside.filter((path) => !outside.some((other) => other !== path && isWithin(other, path)));
  const readable = ["beside the system's folders, the reviewer can read only these", ...paths.sort()];
  return [
    ok("sandbox", `it works, with ${hasLoopback ? "a private loopback for tests" : "no network"}`),
    ok("confinement", [...readable, `Its commands get these variables: ${inherited.sort().join(", ")}`].join("\n")),
  ];
}

/**
 * Turns a launch problem into a failed check. The trial's pane is closed by the time the user reads the result, so no
 * suggested fix may refer to that pane.
 */
function describeLaunchProblem(problem: Problem): Check {
  const failed = (name: string): Check => ({ name, status: "fail", problem });
  if (problem.cause === "dialog") {
    const { text } = problem.dialog;
    if (isSignInDialog(problem.dialog)) return fail("sign-in", "auth: Codex is not signed in", signInCommand());
    return fail("launch", `Codex is asking for a decision\n${text}`, "run codex in this checkout, and decide there");
  }
  if (problem.cause === "turn-failed")
    return fail("sign-in", `auth: the sign-in has lapsed\n${problem.failure.quote}`, signInCommand());
  if (problem.cause === "not-ready") {
    return fail(
      "login shell",
      `Codex did not start\n${problem.quote}`,
      "make the shell's rc files finish without asking anything, and without exec of another shell",
    );
  }
  if (problem.cause === "no-sandbox") return failed("sandbox");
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

async function checkCodex({ root, sandbox }: LaunchRequest): Promise<Check[]> {
  const [probe, proofs] = await Promise.all([
    probeCodex(root, ["home", "path", "version"]),
    checkProofs(root, { mustRun: sandbox !== "config" }),
  ]);
  const provider = probe.home && customProviderOf(readConfig(probe.home.output));
  const folder = projectConfigFolder(root);
  const ignored = `${folder} could run commands, so Codex is launched without it`;
  return [
    checkVersion(versionIn(probe), probe.path?.output),
    ok("sign-in", provider ? `none is needed with the provider ${provider}` : "signed in"),
    proofs,
    ...(proofs.status === "ok" ? await checkToolchains(root) : []),
    ...(folder ? [warn(".codex/ folder", ignored, "none is needed; --sandbox config uses it")] : []),
  ];
}

function checkVersion(version: string | undefined, path: string | undefined): Check {
  if (!version)
    return warn("codex", "its version could not be asked for", "check that codex --version works in a new terminal");
  if (Bun.semver.satisfies(version, `${OLDEST_VERSION} - ${NEWEST_VERSION}`))
    return ok("codex", `${version} at ${path}`);
  const detail = `${version} is not among the tested versions (${OLDEST_VERSION} to ${NEWEST_VERSION})`;
  return warn("codex", detail, `if it misbehaves, npm install -g @openai/codex@${NEWEST_VERSION}`);
}
