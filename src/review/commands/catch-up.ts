// Records what has happened outside the ledger, before a call continues.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../base/failure.ts";
import { readOwnJson } from "../../base/files.ts";
import { asObject, asString } from "../../base/json.ts";
import { listCommits, resolveCommit } from "../../git/history.ts";
import type { Reviewer } from "../../reviewer/index.ts";
import type { Scope } from "../core/records.ts";
import { isOpen, isPlan } from "../core/standing.ts";
import { assess } from "../exchange/collect.ts";
import { importOf, type ReleasedLoop, readReleasedLoop } from "../migrations/format-1.ts";
import { defaultScope, describeScope, firstSight, namedScope } from "../scope/scope.ts";
import { Tree } from "../scope/tree.ts";
import type { Workspace } from "../scope/workspace.ts";
import { note, record } from "../write.ts";

/** The file in which release 0.1's hook kept the commit that it measured changes from. */
const RELEASED_MARKER = "codex-pane-reviewed.json";
const NOTED_ANCESTORS = 10;

/**
 * Records the commit at which the branch is first seen, unless one is already recorded. If the branch has no base,
 * reviews start from that commit.
 */
export async function noteFirstSight(workspace: Workspace): Promise<void> {
  const { checkout, status, store, label } = workspace;
  if (!checkout.git || store.ledger.notes[label]?.firstSeen) return;
  const marker = join(checkout.git.own, RELEASED_MARKER);
  const marked = asString(asObject(readOwnJson(marker)).head);
  const underFormerName = await firstSight(workspace);
  const commit =
    underFormerName !== undefined
      ? underFormerName
      : (marked && (await resolveCommit(checkout.root, marked))) || status.head;
  await moveFirstSight(workspace, commit, { replaces: false });
  rmSync(marker, { force: true });
}

export async function moveFirstSight(
  workspace: Workspace,
  commit: string | null,
  { replaces = true } = {},
): Promise<void> {
  const history = commit
    ? await listCommits(workspace.checkout.root, "--first-parent", `--max-count=${NOTED_ANCESTORS}`, commit)
    : [];
  const firstSeen = { commit, ancestors: history.map(({ parent }) => parent) };
  note(workspace, (notes) => (notes.firstSeen && !replaces ? undefined : { firstSeen }));
}

/** Takes over a loop that release 0.1 began in the present conversation, and ends the loops of plans that are gone. */
export async function catchUp(workspace: Workspace, reviewer: Reviewer, { wait }: { wait: boolean }): Promise<void> {
  const { store, label } = workspace;
  if (!store.ledger.loops.some((loop) => loop.label === label))
    await takeOverFromConversation(workspace, reviewer, wait);
  record(workspace, (ledger) =>
    ledger.loops
      .filter((loop) => loop.label === label && isPlan(loop) && isOpen(ledger, loop) && !existsSync(loop.scope.name))
      .map(({ id }) => ({ type: "ended", loop: id, why: "gone" })),
  );
}

/**
 * Imports a release 0.1 loop from the reviewer's conversation. The conversation does not say which branch it was about,
 * so the loop goes to the first branch that asks.
 */
async function takeOverFromConversation(workspace: Workspace, reviewer: Reviewer, wait: boolean): Promise<void> {
  const { store, checkout, status, label } = workspace;
  const read = (history: Awaited<ReturnType<Reviewer["history"]>>): ReleasedLoop | undefined =>
    history && readReleasedLoop(history.exchanges, (answer, earlier) => assess(answer, earlier, checkout.root));
  let history = await reviewer.history({ wait: false }).catch(() => undefined);
  let released = read(history);
  if (released?.isRunning && wait) {
    history = await reviewer.history({ wait });
    released = read(history);
  }
  if (!history || !released || store.has(released.id)) return;
  if (released.isRunning) throw new Failure({ cause: "turn-running", pane: history.place.pane, seconds: 0 });
  const scope = await scopeOf(workspace, released);
  if (!scope) return;
  const { head } = status;
  const subject = {
    label: describeScope(scope, head),
    start: scope.start,
    head,
    changes: [],
    skipped: [],
    lines: 0,
    tree: "",
  };
  const event = importOf(released, { label, scope, place: history.place }, subject);
  record(workspace, () => (store.has(event.loop.id) ? [] : [event]));
}

/**
 * Works out the scope of a release 0.1 loop, which recorded no start commit. A review of uncommitted changes gets the
 * default scope, which includes whatever has been committed since.
 */
async function scopeOf(workspace: Workspace, { record: { scope } }: ReleasedLoop): Promise<Scope | undefined> {
  await noteFirstSight(workspace);
  const none = { paths: [], excludes: [] };
  const flags = { ...none, base: scope.ref, commit: scope.sha, plan: scope.file };
  const named = await namedScope(workspace, flags, new Tree(workspace)).catch(() => undefined);
  if (named || scope.kind === "plan") return named;
  const whole = await defaultScope(workspace, none);
  return whole && scope.kind === "uncommitted" ? { ...whole, kind: "uncommitted", name: "" } : whole;
}
