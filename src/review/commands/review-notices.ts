import { Failure } from "../../base/failure.ts";
import { count, listSome } from "../../base/text.ts";
import { REMOTE } from "../../git/branches.ts";
import { countCommits, listCommits } from "../../git/history.ts";
import type { Look } from "../change/look.ts";
import { nearerPushedBranch, nearestBase } from "../scope/base.ts";
import { firstSight } from "../scope/scope.ts";
import type { Workspace } from "../scope/workspace.ts";

/** Warns about what a new loop's scope leaves out, and about files that are withheld from the reviewer. */
export async function warnOfGaps(workspace: Workspace, { loop, scope, content }: Look): Promise<void> {
  if (content instanceof Failure) return;
  const { context, checkout, branches } = workspace;
  const secrets = content.subject.skipped.filter(({ reason }) => reason === "secret").map(({ path }) => path);
  if (secrets.length > 0) context.report.warn(`These look like secrets, and are not reviewed: ${listSome(secrets)}`);
  if (loop || !scope.start) return;

  if (scope.kind === "uncommitted") {
    const from = (await nearestBase(workspace))?.fork ?? (await firstSight(workspace));
    const commits = from ? await countCommits(checkout.root, scope.start, `^${from}`) : 0;
    if (commits > 0) context.report.warn(`--uncommitted leaves out ${count(commits, "commit")} of this branch.`);
  } else if (scope.kind === "branch" && branches.keys().some((ref) => ref.startsWith(REMOTE))) {
    const commits = await countCommits(checkout.root, scope.start, "--not", "--remotes");
    if (commits > 0) context.report.warn(`The scope leaves out ${count(commits, "unpushed commit")}.`);
    const own = await listCommits(checkout.root, workspace.status.head ?? scope.start, `^${scope.start}`);
    const nearer = nearerPushedBranch(
      workspace,
      own.slice(1).map(({ id }) => id),
    );
    if (nearer)
      context.report.info(`This branch is built on ${nearer}. To review only what it adds, pass --base ${nearer}.`);
  }
}
