// Checks the set-up by doing what a call would do, short of a model's turn.
import { attempt, type Check } from "../base/check.ts";
import type { Context } from "../base/context.ts";
import { checkGitVersion, findCheckout } from "../git/checkout.ts";
import type { LaunchRequest } from "../pane/index.ts";
import { reviewerNamed } from "../reviewer/registry.ts";
import { storeSnapshot } from "../reviewer/trials.ts";
import { checkClaudeSite, checkCodexSite } from "./installed.ts";
import { checkPrePush, findHookSite } from "./pre-push.ts";

export interface DoctorRequest {
  repo?: string;
  reviewer: string;
  launch: Omit<LaunchRequest, "root">;
}

/** Whom `install --codex` makes Codex's reviewer. */
const REVIEWER_OF_CODEX_SITE = "claude";

export async function doctor(context: Context, { repo, reviewer, launch }: DoctorRequest): Promise<Check[]> {
  const git = await attempt("git", checkGitVersion);
  const checkout = git.status === "ok" ? await findCheckout(repo) : undefined;
  const root = checkout?.root ?? process.cwd();
  const checks = [git, ...(checkout ? [await attempt("snapshot", () => storeSnapshot(checkout))] : [])];

  const codexSite = checkCodexSite();
  for (const name of new Set([reviewer, ...(codexSite.length > 0 ? [REVIEWER_OF_CODEX_SITE] : [])])) {
    const program = await reviewerNamed(name).load();
    const probed = await program.probe(context, { ...launch, root }, { hasGit: checkout !== undefined });
    // Each reviewer tries the proofs, and one line about them is enough.
    checks.push(...probed.filter((check) => !checks.some((earlier) => earlier.name === check.name)));
  }
  if (checkout?.git) checks.push(checkPrePush(await findHookSite(checkout)));
  return [...checks, ...(reviewer === REVIEWER_OF_CODEX_SITE ? [] : checkClaudeSite(root)), ...codexSite];
}
