// Starting Codex in a new pane or an old one, and whether a running one is what the caller asked for.
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { Failure } from "../base/failure.ts";
import { log } from "../base/output.ts";
import { callerHome, launchCommand, type Sandbox } from "../codex/launch.ts";
import { findLog } from "../codex/log/files.ts";
import type { Turn } from "../codex/log/turn.ts";
import { createPaneOnce } from "../tmux/create.ts";
import type { Tags } from "../tmux/panes.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import { respawn, retag } from "../tmux/write.ts";
import { currentThread, hasHistory, resumableThread } from "./conversation.ts";
import { ensureCommand } from "./failures.ts";
import { repeatDraft } from "./send.ts";
import { encodeTag, LAUNCHED_BY, type Launch, ROLE } from "./tags.ts";
import { borrowsTrust } from "./trust.ts";
import type { View } from "./view.ts";

export interface LaunchRequest {
  root: string;
  sandbox: Sandbox;
  /** Only these two, given by flag, make a running Codex differ from the request. */
  chosen: { model?: string; effort?: string };
  defaults: { model?: string; effort: string };
  fresh: boolean;
  resume?: string;
}

/** Returns false if another caller was first. */
export async function createPane(request: LaunchRequest): Promise<boolean> {
  await checkTmuxVersion();
  const launch = await plan(request, request.chosen, request.resume);
  const argv = launchCommand(request.root, callerHome(), launch);
  return createPaneOnce({ folder: request.root, name: basename(request.root) || "codex", argv, tags: tagsFor(launch) });
}

/** Returns false if the pane has changed since the look. */
export async function relaunch(view: View, request: LaunchRequest): Promise<boolean> {
  const thread = request.fresh ? undefined : threadToResume(view, request);
  // What a failed launch was given may be why it failed.
  const earlier = view.stage === "failed" ? {} : view.launch?.chosen;
  const chosen = { model: request.chosen.model ?? earlier?.model, effort: request.chosen.effort ?? earlier?.effort };
  const launch = await plan(request, chosen, thread);
  const argv = launchCommand(request.root, (thread && view.home) || callerHome(), launch);
  const done = await respawn(view.pane, request.root, argv, tagsFor(launch));
  if (done) repeatDraft(view);
  if (done && !thread && !request.fresh && hasHistory(view))
    log.warn("The conversation's log is missing, so a new one starts.");
  return done;
}

export function wantsOtherConversation(view: View, { fresh, resume }: LaunchRequest): boolean {
  if (fresh) return !startedDuringThisCall(view) || view.launch?.thread !== undefined;
  const thread = currentThread(view);
  return resume !== undefined && !(thread && resume.startsWith(thread));
}

export function wantsOtherSettings({ launch }: View, { sandbox, chosen }: LaunchRequest): boolean {
  if (!launch) return false;
  const differs = (key: "model" | "effort"): boolean => chosen[key] !== undefined && chosen[key] !== launch[key];
  return launch.sandbox !== sandbox || differs("model") || differs("effort");
}

export function startedDuringThisCall({ launch }: View): boolean {
  return launch !== undefined && launch.at >= Math.floor(performance.timeOrigin);
}

/** A person, a policy or a usage limit can change what is in force. Noting it makes the next `ensure` put it right. */
export async function noteDrift({ pane, launch }: View, turn: Turn | undefined): Promise<void> {
  if (!launch || !turn) return;
  const sandbox = launch.sandbox !== "config" && turn.sandbox && turn.sandbox !== launch.sandbox;
  const model = launch.model && turn.model && turn.model !== launch.model;
  if (sandbox) log.warn(`This turn ran with the sandbox ${turn.sandbox}, not ${launch.sandbox}.`);
  if (model) log.warn(`This turn was answered by ${turn.model}, not ${launch.model}.`);
  if (!sandbox && !model) return;
  const actual: Launch = { ...launch, ...(sandbox && { sandbox: "config" }), ...(model && { model: turn.model }) };
  await retag(pane, { launch: encodeTag(actual) });
}

function threadToResume(view: View, { resume, sandbox }: LaunchRequest): string | undefined {
  if (resume) {
    // The script's panes do not say where their Codex keeps its logs.
    const home = view.home ?? callerHome() ?? join(homedir(), ".codex");
    if (findLog(home, resume)) return resume;
    throw new Failure("usage", `there is no conversation ${resume} in ${home}, so the pane was left as it is`);
  }
  const thread = resumableThread(view);
  // A resumed conversation keeps its last sandbox unless it is given another.
  if (thread && sandbox === "config" && view.launch?.sandbox !== "config") {
    throw new Failure("usage", "--sandbox config takes effect only in a new conversation", {
      next: ensureCommand(view, "--sandbox", "config", "--fresh"),
    });
  }
  return thread;
}

async function plan(request: LaunchRequest, chosen: Launch["chosen"], thread?: string): Promise<Launch> {
  const { root, sandbox, defaults } = request;
  const [model, effort] = [chosen.model ?? defaults.model, chosen.effort ?? defaults.effort];
  const distrust = sandbox !== "config" && (await borrowsTrust(root));
  return { at: Date.now(), repo: root, sandbox, chosen, model, effort, thread, distrust };
}

function tagsFor(launch: Launch): Partial<Tags> {
  return { role: ROLE, repo: launch.repo, launched_by: LAUNCHED_BY, launch: encodeTag(launch), stage: "" };
}
