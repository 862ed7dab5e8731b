import { existsSync } from "node:fs";
import type { Context } from "../base/context.ts";
import { Failure, problemOf } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import { digest, fill } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import { toMessage } from "../codex/input.ts";
import { findCheckout } from "../git/checkout.ts";
import { refuseHomeFolder } from "../git/secrets.ts";
import {
  ask,
  findPane,
  type LaunchRequest,
  locate,
  type Observation,
  replyOf,
  requirePane,
  waitForTurn,
} from "../pane/index.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import BRIEF from "./brief.md" with { type: "text" };
import FOLLOW_UP from "./follow-up.md" with { type: "text" };
import { collectPatch, type Delegation, delegationAt, delegationFor, noteEnd, patchOf } from "./store.ts";

export interface DelegateRequest {
  /** Undefined to collect the patch again. */
  task?: string;
  background?: string;
  constraints?: string;
  repo?: string;
  /** The pane, or the worktree, of the delegation to go on with. */
  continues?: string;
  launch: Omit<LaunchRequest, "root">;
  timeoutMs: number;
}

export interface Delegated {
  reply: string | null;
  patch: string;
  diffstat: string;
  worktree: string;
  pane: string | null;
  /** The caller's checkout. */
  source: string;
  /** Why there is no reply. The patch has whatever was done until then. */
  problem?: Problem;
}

export async function delegate(context: Context, request: DelegateRequest): Promise<Delegated> {
  const { task, background, constraints, continues, timeoutMs } = request;
  const briefFrom = (template: string): string =>
    fill(template, { task: task?.trim(), context: background, constraints });
  // A task that cannot be sent must not leave a worktree behind.
  const brief = task === undefined ? undefined : toMessage(briefFrom(BRIEF));
  const { delegation, found } = continues
    ? await find(context, continues)
    : await begin(context, request.repo, brief?.text ?? "");

  let reply: string | null = null;
  let problem: Problem | undefined;
  try {
    const message = brief && continues && found?.sent ? toMessage(briefFrom(FOLLOW_UP)) : brief;
    const launch = { ...request.launch, root: delegation.worktree };
    if (message) reply = replyOf(await ask(context, { launch, message, timeoutMs, isRepeat: !continues }, found)).reply;
    else if (found?.sent)
      reply = replyOf(await waitForTurn(context, found, new Deadline(context.clock, timeoutMs))).reply;
  } catch (error) {
    problem = problemOf(error);
  }
  const { worktree, source } = delegation;
  const [{ diffstat }, pane] = await Promise.all([collectPatch(context, delegation), findPane(context, worktree)]);
  if (reply !== null || problem?.cause === "turn-failed") noteEnd(delegation);
  return { reply, patch: patchOf(delegation), diffstat, worktree, pane: pane?.pane.id ?? null, source, problem };
}

async function begin(
  context: Context,
  repo: string | undefined,
  brief: string,
): Promise<{ delegation: Delegation; found?: Observation }> {
  // Whatever rules out a pane is found before there is a worktree.
  const [{ checkout }] = await Promise.all([locate(context, repo), checkTmuxVersion(context)]);
  refuseHomeFolder(checkout.root);
  const delegation = await delegationFor(checkout, digest(brief));
  return { delegation, found: await findPane(context, delegation.worktree) };
}

async function find(context: Context, target: string): Promise<{ delegation: Delegation; found?: Observation }> {
  const root = target.includes("/") ? (await findCheckout(target)).root : undefined;
  const found = root ? await findPane(context, root) : await requirePane(context, { pane: target });
  const delegation = delegationAt(root ?? found?.repo ?? "");
  if (!delegation || !existsSync(delegation.worktree)) throw new Failure({ cause: "not-delegation", target });
  return { delegation, found };
}
