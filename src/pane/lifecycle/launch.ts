// Starting Codex in a new pane or an old one.
import { basename } from "node:path";
import type { Context } from "../../base/context.ts";
import { Failure } from "../../base/failure.ts";
import type { Secrets } from "../../base/secret-list.ts";
import { indent } from "../../base/text.ts";
import { chosenHome, codexHome, ownConfigFolder } from "../../codex/config.ts";
import { scratchFolder } from "../../codex/confinement.ts";
import { saveDenied } from "../../codex/denied.ts";
import { type Sandbox, startCommand } from "../../codex/launch.ts";
import { findLog } from "../../codex/log/files.ts";
import type { Turn } from "../../codex/log/turn.ts";
import { endOrphans } from "../../codex/orphans.ts";
import { mainCheckout } from "../../git/checkout.ts";
import { findSecrets } from "../../git/secrets.ts";
import { createPaneOnce } from "../../tmux/create.ts";
import type { Tags } from "../../tmux/panes.ts";
import { checkTmuxVersion, tmuxPath } from "../../tmux/run.ts";
import { respawn, retag } from "../../tmux/write.ts";
import { hasHistory, resumableThread } from "../observe/conversation.ts";
import { draftOf, type Observation } from "../observe/observation.ts";
import { encodeTag, LAUNCHED_BY, type Launch, launchOf, ROLE } from "../observe/tags.ts";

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

/** A request, with what is to be hidden from a read-only Codex. */
export interface ConfinedRequest extends LaunchRequest {
  secrets: Secrets;
  /** Whether the checkout has a `.codex/` folder that Codex must ignore. */
  restricted: boolean;
}

export async function withSecrets(request: LaunchRequest): Promise<ConfinedRequest> {
  const { root, start, sandbox } = request;
  return {
    ...request,
    secrets: sandbox === "read-only" ? await findSecrets(root, start) : { denied: [], exposed: [] },
    restricted: sandbox !== "config" && ownConfigFolder(root, codexHome()) !== undefined,
  };
}

/** Returns false if another caller was first. */
export async function createPane(context: Context, request: ConfinedRequest): Promise<boolean> {
  const { root, chosen, resume, home, alias } = request;
  const launch = describeLaunch(context, request, { chosen, thread: resume, confined: true });
  const [argv] = await Promise.all([commandFor(request, launch, home), checkTmuxVersion(context), endOrphans()]);
  return createPaneOnce(context, {
    folder: root,
    name: basename(root) || "codex",
    argv,
    tags: tagsFor(launch),
    isHidden: alias !== undefined,
  });
}

/** Returns false if the pane has changed since the look. */
export async function relaunch(
  context: Context,
  observation: Observation,
  request: ConfinedRequest,
  { confined = true, fault, tags }: Pick<Launch, "confined" | "fault"> & { tags?: Partial<Tags> } = {},
): Promise<boolean> {
  const thread = request.fresh ? undefined : threadToResume(observation, request);
  // What a failed launch was given may be why it failed.
  const earlier = observation.stage === "failed" ? {} : launchOf(observation.origin)?.chosen;
  const chosen = { model: request.chosen.model ?? earlier?.model, effort: request.chosen.effort ?? earlier?.effort };
  const launch = describeLaunch(context, request, { chosen, thread, confined, fault });
  const argv = await commandFor(request, launch, request.home ?? (thread && observation.home));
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
    if (findLog(home, resume)) return resume;
    throw new Failure({ cause: "no-such-conversation", thread: resume, home });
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
  { root, alias, sandbox, defaults, secrets, restricted }: ConfinedRequest,
  { chosen, thread, confined, fault }: Pick<Launch, "chosen" | "thread" | "confined" | "fault">,
): Launch {
  const model = chosen.model ?? defaults.model;
  const effort = chosen.effort ?? defaults.effort;
  const settings = { sandbox, model, effort, thread, confined, restricted, denied: saveDenied(secrets.denied) };
  return { at: clock.moment().at, call: id, repo: alias ?? root, asked: sandbox, chosen, fault, ...settings };
}

async function commandFor({ root }: LaunchRequest, settings: Launch, home: string | undefined): Promise<string[]> {
  const main = await mainCheckout(root);
  const start = { is: "pane", root, main, scratch: scratchFolder(settings.repo), tmux: tmuxPath(), settings } as const;
  return startCommand(start, home || chosenHome());
}

function tagsFor(launch: Launch): Partial<Tags> {
  return { role: ROLE, repo: launch.repo, launched_by: LAUNCHED_BY, launch: encodeTag(launch), stage: "" };
}
