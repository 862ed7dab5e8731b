import { existsSync } from "node:fs";
import { asFailure, Failure } from "../base/failure.ts";
import { advise, quote, self } from "../base/shell.ts";
import { fill } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import { toMessage } from "../codex/input.ts";
import { findCheckout } from "../git/checkout.ts";
import { ask } from "../pane/ask.ts";
import { findPane, locate, requirePane } from "../pane/find.ts";
import type { LaunchRequest } from "../pane/launch.ts";
import { replyOf } from "../pane/reply.ts";
import type { View } from "../pane/view.ts";
import { waitForTurn } from "../pane/wait.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import BRIEF from "./brief.md" with { type: "text" };
import FOLLOW_UP from "./follow-up.md" with { type: "text" };
import { collectPatch, createDelegation, type Delegation, delegationAt } from "./store.ts";

export interface DelegateRequest {
  /** Undefined to collect the patch again. */
  task?: string;
  context?: string;
  constraints?: string;
  repo?: string;
  /** The pane, or the worktree, of the delegation to go on with. */
  continues?: string;
  launch: Omit<LaunchRequest, "root">;
  seconds: number;
}

export interface Delegated {
  reply: string | null;
  patch: string;
  diffstat: string;
  worktree: string;
  pane: string | null;
}

export async function delegate(request: DelegateRequest): Promise<{ text: string; json: Delegated }> {
  const { task, context, constraints, seconds } = request;
  const briefFrom = (template: string): string => fill(template, { task: task?.trim(), context, constraints });
  // A task that cannot be sent must not leave a worktree behind.
  const first = task === undefined ? undefined : toMessage(briefFrom(BRIEF));
  const { delegation, view } = request.continues ? await find(request.continues) : await begin(request.repo);

  try {
    const message = first && view?.sent ? toMessage(briefFrom(FOLLOW_UP)) : first;
    const launch = { ...request.launch, root: delegation.worktree };
    const finished = message
      ? await ask(launch, message, seconds, view)
      : view?.sent && (await waitForTurn(view, view.sent, new Deadline(seconds)));
    return await collect(delegation, finished ? replyOf(finished).reply : null);
  } catch (error) {
    const { text, json } = await collect(delegation, null);
    const failure = asFailure(error).with(json, text);
    const again = self("delegate", "--continue", json.pane ?? delegation.worktree);
    if (failure.code === "timeout" && failure.facts.source) failure.next = again;
    else if (failure.code === "exited") failure.next = `${again} TASK`;
    else failure.next = `${failure.next ?? "mend the cause"}\nTo go on: ${again} [TASK]`;
    throw failure;
  }
}

async function begin(repo: string | undefined): Promise<{ delegation: Delegation; view?: View }> {
  // Whatever rules out a pane is found before there is a worktree.
  const [{ checkout }] = await Promise.all([locate(repo), checkTmuxVersion()]);
  return { delegation: await createDelegation(checkout) };
}

async function find(target: string): Promise<{ delegation: Delegation; view?: View }> {
  const root = target.includes("/") ? (await findCheckout(target)).root : undefined;
  const view = root ? await findPane(root) : await requirePane({ pane: target });
  const delegation = delegationAt(root ?? view?.repo ?? "");
  if (!delegation || !existsSync(delegation.worktree))
    throw new Failure("usage", `--continue takes a delegation, and ${target} is none`);
  return { delegation, view };
}

async function collect(delegation: Delegation, reply: string | null): Promise<{ text: string; json: Delegated }> {
  const { patch, worktree, source } = delegation;
  const [{ diffstat }, view] = await Promise.all([collectPatch(delegation), findPane(worktree)]);
  const pane = view?.pane.id ?? null;
  const cleanup = pane ? self("cleanup", pane) : self("cleanup", "--repo", worktree);
  const apply = diffstat && advise(`git -C ${quote(source)} apply ${quote(patch)}`, "once you have reviewed it");
  const lines = [
    ...(reply ? [reply, ""] : []),
    diffstat || "No file was changed.",
    `Patch: ${patch}`,
    `Worktree: ${worktree}${pane ? ` (pane ${pane})` : ""}`,
    ...(reply ? [apply ? `Next: ${apply}\nThen: ${cleanup}` : `Next: ${cleanup}`] : []),
  ];
  return { text: lines.join("\n"), json: { reply, patch, diffstat, worktree, pane } };
}
