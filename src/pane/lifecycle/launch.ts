// Starting Codex in a new pane or an old one.
import { basename } from "node:path";
import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import { indent } from "../../base/text.ts";
import { chosenHome, codexHome } from "../../codex/config.ts";
import { saveDenied } from "../../codex/denied.ts";
import { scratchFolder, supportFolder } from "../../codex/folders.ts";
import { userHomeOf } from "../../codex/home.ts";
import { callerSettings, type Sandbox, startCommand } from "../../codex/launch.ts";
import { findLog } from "../../codex/log/files.ts";
import type { Turn } from "../../codex/log/turn.ts";
import { endOrphans } from "../../codex/orphans.ts";
import { createPaneOnce } from "../../tmux/create.ts";
import type { Tags } from "../../tmux/panes.ts";
import { checkTmuxVersion, tmuxPath } from "../../tmux/run.ts";
import { respawn, retag } from "../../tmux/write.ts";
import { hasHistory, resumableThread } from "../observe/conversation.ts";
import { draftOf, type Observation } from "../observe/observation.ts";
import { encodeTag, LAUNCHED_BY, type Launch, launchOf, ROLE } from "../observe/tags.ts";
import { type Protection, protectionFor } from "./protection.ts";

export interface LaunchRequest {
  root: string;
  sandbox: Sandbox;
  /** Only these two, given by flag, make a running Codex differ from the request. */
  chosen: { model?: string; effort?: string };
  defaults: { model?: string; effort: string };
  fresh: boolean;
  resume?: string;
  /** The CODEX_HOME of the conversation that is to go on, if it is known. */
  home?: string;
  /** For a trial launch: a name that the pane goes by in place of its checkout, so that no other call finds it. */
  alias?: string;
  /** The commit that a review starts from, by default HEAD. A secret that it has unchanged is not hidden. */
  start?: string | null;
}

export interface ProtectedRequest extends LaunchRequest {
  protection: Protection;
}

export async function withProtection(request: LaunchRequest): Promise<ProtectedRequest> {
  return { ...request, protection: await protectionFor(request.root, request.sandbox, request.start) };
}

/** Returns false if another caller was first. */
export async function createPane(context: Context, request: ProtectedRequest): Promise<boolean> {
  const { root, chosen, resume, home, alias } = request;
  const launch = describeLaunch(context, request, { chosen, thread: resume });
  await Promise.all([checkTmuxVersion(context), endOrphans()]);
  return createPaneOnce(context, {
    folder: root,
    name: basename(root) || "codex",
    argv: commandFor(request, launch, home),
    tags: tagsFor(launch),
    isHidden: alias !== undefined,
  });
}

/** Returns false if the pane has changed since the look. */
export async function relaunch(
  context: Context,
  observation: Observation,
  request: ProtectedRequest,
  tags: Partial<Tags> = {},
): Promise<boolean> {
  const thread = request.fresh ? undefined : threadToResume(observation, request);
  // What a failed launch was given may be why it failed.
  const earlier = observation.stage === "failed" ? {} : launchOf(observation.origin)?.chosen;
  const chosen = { model: request.chosen.model ?? earlier?.model, effort: request.chosen.effort ?? earlier?.effort };
  const launch = describeLaunch(context, request, { chosen, thread });
  const argv = commandFor(request, launch, request.home ?? (thread && observation.home));
  const newTags = { ...tags, ...tagsFor(launch), home: "" };
  if (!(await respawn(context, observation.pane, request.root, argv, newTags))) return false;
  await endOrphans();
  repeatDraft(context, observation);
  if (!thread && !request.fresh && hasHistory(observation))
    context.report.warn("The conversation's log is missing, so a new one starts.");
  return true;
}

/** Says what was in the composer, before something takes it away. */
export function repeatDraft({ report }: Context, observation: Observation, remark = ""): void {
  const draft = draftOf(observation);
  if (draft.trim()) report.warn(`This draft was cleared from the composer${remark}:\n${indent(draft)}`);
}

/** A person, a policy or a usage limit can change what is in force. Noting it makes the next `ensure` put it right. */
export async function noteDrift(
  context: Context,
  { pane, origin }: Observation,
  turn: Turn | undefined,
): Promise<void> {
  const launch = launchOf(origin);
  if (!launch || !turn) return;
  const { warn } = context.report;
  const isOtherSandbox = launch.sandbox !== "config" && turn.sandbox !== undefined && turn.sandbox !== launch.sandbox;
  const isOtherModel = launch.model !== undefined && turn.model !== undefined && turn.model !== launch.model;
  if (isOtherSandbox) warn(`This turn ran with the sandbox ${turn.sandbox}, not ${launch.sandbox}.`);
  if (isOtherModel) warn(`This turn was answered by ${turn.model}, not ${launch.model}.`);
  if (turn.effort && turn.effort !== launch.effort)
    warn(`This turn ran at effort ${turn.effort}, not ${launch.effort}, which ${turn.model} may lack.`);
  if (!isOtherSandbox && !isOtherModel) return;
  const actual: Launch = {
    ...launch,
    sandbox: isOtherSandbox ? "config" : launch.sandbox,
    model: isOtherModel ? turn.model : launch.model,
  };
  await retag(context, pane, { launch: encodeTag(actual) });
}

function threadToResume(observation: Observation, request: LaunchRequest): string | undefined {
  const { resume, sandbox } = request;
  if (resume) {
    // The script's panes do not say where their Codex keeps its logs.
    const home = request.home ?? observation.home ?? codexHome();
    const userHome = userHomeOf(home) ?? codexHome();
    const homes = sandbox === "config" ? [userHome] : [home, userHome];
    if (homes.some((each) => findLog(each, resume))) return resume;
    throw new Failure({ cause: "no-such-conversation", thread: resume, home: homes.at(0) ?? home });
  }
  const thread = resumableThread(observation);
  // A resumed conversation keeps its last sandbox unless it is given another.
  if (thread && sandbox === "config" && launchOf(observation.origin)?.sandbox !== "config") {
    throw new Failure({ cause: "sandbox-needs-fresh", repo: observation.repo });
  }
  return thread;
}

function describeLaunch(
  { clock, id }: Context,
  { root, alias, sandbox, defaults, protection: { denied, restricted, environment } }: ProtectedRequest,
  { chosen, thread }: Pick<Launch, "chosen" | "thread">,
): Launch {
  const model = chosen.model ?? defaults.model;
  const effort = chosen.effort ?? defaults.effort;
  const settings = { sandbox, model, effort, thread, restricted, denied: saveDenied(denied) };
  return { at: clock.moment().at, call: id, repo: alias ?? root, asked: sandbox, chosen, environment, ...settings };
}

/** `home` is where the conversation that goes on is kept, which may be a home of ours or the user's. */
function commandFor({ root }: LaunchRequest, settings: Launch, home: string | undefined): string[] {
  const folders = { scratch: scratchFolder(settings.repo), support: supportFolder(settings.repo) };
  const start = { is: "pane", root, ...callerSettings(), ...folders, tmux: tmuxPath(), settings } as const;
  return startCommand(start, (home && userHomeOf(home)) || chosenHome());
}

function tagsFor(launch: Launch): Partial<Tags> {
  return { role: ROLE, repo: launch.repo, launched_by: LAUNCHED_BY, launch: encodeTag(launch), stage: "" };
}
