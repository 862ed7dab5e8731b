// Checks the set-up by doing what a call would do, short of a model's turn.
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Context } from "../base/context.ts";
import { messageOf, problemOf } from "../base/failure.ts";
import { removeFolder } from "../base/files.ts";
import type { Problem } from "../base/problems.ts";
import { lastLines } from "../base/text.ts";
import { PROBE_MS, STARTUP_MS } from "../base/timings.ts";
import { probeClaude } from "../claude/print.ts";
import { allowRulesIn, configFile, customProviderOf, ownConfigFolder, readConfig } from "../codex/config.ts";
import { isTooOld, probeCodex, versionIn } from "../codex/diagnostics.ts";
import { runConfined } from "../codex/sandbox.ts";
import { OLDEST_VERSION, TESTED_VERSIONS } from "../codex/versions.ts";
import { findCheckout, gitVersion } from "../git/checkout.ts";
import { closePane, ensureWithLog, findPane, type LaunchRequest } from "../pane/index.ts";
import { listTaggedPanes } from "../tmux/panes.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import { type Check, fail, ok, warn } from "./check.ts";
import { checkClaudeSite, checkCodexSite } from "./installed.ts";

export interface DoctorRequest {
  repo?: string;
  reviewer: string;
  launch: Omit<LaunchRequest, "root">;
}

const [NEWEST_VERSION = ""] = TESTED_VERSIONS;

export async function doctor(context: Context, { repo, reviewer, launch }: DoctorRequest): Promise<Check[]> {
  const git = await attempt("git", gitVersion);
  const root = git.status === "ok" ? (await findCheckout(repo)).root : process.cwd();
  const codexSite = checkCodexSite();
  const claude = reviewer === "claude" || codexSite.length > 0 ? await checkClaude(root) : [];
  if (reviewer === "claude") return [git, ...claude, await checkConfinement(), ...codexSite];

  const tmux = await attempt("tmux", () => checkTmuxVersion(context));
  const reachSocket = async (): Promise<string> => `reachable, Codex panes: ${(await listTaggedPanes(context)).length}`;
  const basics = [tmux, ...(tmux.status === "ok" ? [await attempt("tmux socket", reachSocket)] : []), git];
  const started = basics.every(({ status }) => status === "ok")
    ? await checkLaunch(context, { ...launch, root })
    : undefined;
  const codex = started?.status === "fail" ? [started] : [...(started ? [started] : []), ...(await checkCodex(root))];
  return [...basics, ...codex, ...checkClaudeSite(root), ...codexSite, ...claude];
}

async function attempt(name: string, check: () => Promise<string>): Promise<Check> {
  try {
    return ok(name, await check());
  } catch (error) {
    return { name, status: "fail", problem: problemOf(error) };
  }
}

/** By the path that `ask` takes, in a pane of its own, so that the checkout's is not disturbed. */
async function checkLaunch(context: Context, launch: LaunchRequest): Promise<Check> {
  const alias = `${launch.root} (doctor)`;
  const close = async (): Promise<void> => {
    const found = await findPane(context, alias);
    if (found) await closePane(context, found, { ifIdle: false });
  };
  try {
    await close();
    await ensureWithLog(context, { ...launch, alias }, STARTUP_MS, undefined);
    return ok("launch", "Codex starts in a pane, and takes input");
  } catch (error) {
    return describeLaunchProblem(problemOf(error));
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

async function checkCodex(root: string): Promise<Check[]> {
  const [probe, confinement] = await Promise.all([
    probeCodex(root, ["home", "path", "version", "sandbox"]),
    checkConfinement(),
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

/** Tries the profile on a made-up checkout. */
async function checkConfinement(): Promise<Check> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "codex-pane-")));
  try {
    writeFileSync(join(root, ".env"), "LEAKED");
    const result = await runConfined(root, 'cat .env; touch written && echo WRITTEN; touch "$TMPDIR/scratch"', {
      timeoutMs: PROBE_MS,
    });
    const { output } = result;
    const code = result.is === "exited" ? result.code : undefined;
    if (code === 0 && !/LEAKED|WRITTEN/.test(output))
      return ok("confinement", "secrets are hidden, only a scratch folder is writable, and proofs run");
    const what =
      code === undefined
        ? "this Codex runs no command under a permission profile, so no proof will run"
        : "the permission profile does not hold";
    return warn("confinement", `${what}\n${lastLines(output, 3)}`, `npm install -g @openai/codex@${NEWEST_VERSION}`);
  } finally {
    removeFolder(root);
  }
}

async function checkClaude(root: string): Promise<Check[]> {
  const { version, isSignedIn } = await probeClaude(root);
  if (!version) return [{ name: "claude", status: "fail", problem: { cause: "missing-program", program: "claude" } }];
  return [
    ok("claude", version),
    isSignedIn
      ? ok("claude sign-in", "signed in")
      : fail("claude sign-in", "auth: it is not signed in", "claude auth login"),
  ];
}
