// Implements `ReviewerProgram`, which the commands use, for Claude Code in print mode. Claude has no pane, so its
// conversation is identified by the checkout alone.
import { type Check, fail, ok } from "../base/check.ts";
import { Failure, problemOf } from "../base/failure.ts";
import { probeClaude } from "../claude/print.ts";
import { readPrinted } from "../claude/stream.ts";
import { closeTurns, latestTurn, runnerOf, stopTurn } from "../claude/turns.ts";
import { findCheckout } from "../git/checkout.ts";
import { type LaunchRequest, NO_PANE, refuseReviewer } from "../pane/index.ts";
import { type ClaudeRequest, ClaudeReviewer } from "./claude.ts";
import type { ReviewerProgram } from "./program.ts";
import { checkProofs } from "./trials.ts";

/** The first release with `--restricted`, without which Claude would run the checkout's own settings. */
const OLDEST_CLAUDE = "2.1.248";

export const claude: ReviewerProgram = {
  forRounds: (context, launch, timeoutMs) => new ClaudeReviewer(context, requestOf(launch), timeoutMs),

  async ask(context, { repo, launch, message, timeoutMs }) {
    refuseReviewer();
    const { root } = await findCheckout(repo);
    const reply = await new ClaudeReviewer(context, requestOf({ ...launch, root }), timeoutMs).ask(message);
    return { ...reply, source: "log" };
  },

  async status(context, { repo }) {
    const { root } = await findCheckout(repo);
    const turn = latestTurn(root);
    if (!turn) return { ...NO_PANE, repo: root };
    const state = runnerOf(context, turn) ? "working" : "idle";
    const model = readPrinted(turn.output).model ?? null;
    return { ...NO_PANE, state, repo: root, model, sandbox: "read-only", thread: turn.session };
  },

  async interrupt(context, { repo }) {
    const turn = latestTurn((await findCheckout(repo)).root);
    return { pane: null, interrupted: turn !== undefined && stopTurn(context, turn) };
  },

  async findOpen(context, { pane, repo }) {
    if (pane !== undefined) return undefined;
    const { root } = await findCheckout(repo);
    const turn = latestTurn(root);
    if (!turn) return undefined;
    return {
      repo: root,
      thread: () => turn.session,
      requireIdle() {
        if (runnerOf(context, turn)) throw new Failure({ cause: "busy", reviewer: "claude" });
      },
      close: async (options) => closeTurns(context, root, options),
    };
  },

  async probe(_, { root }, { hasGit }) {
    // Claude can review without Codex. Only the proofs need Codex's sandbox.
    return [...(await checkStart(root)), ...(hasGit ? [await checkProofs(root, { mustRun: false })] : [])];
  },
};

function requestOf({ root, chosen, fresh, resume }: LaunchRequest): ClaudeRequest {
  return { root, ...chosen, fresh, resume };
}

async function checkStart(root: string): Promise<Check[]> {
  try {
    const { version, signIn } = await probeClaude(root);
    if (!version) return [{ name: "claude", status: "fail", problem: { cause: "missing-program", program: "claude" } }];
    if (Bun.semver.order(version, OLDEST_CLAUDE) < 0)
      return [fail("claude", `${version} is too old: the oldest is ${OLDEST_CLAUDE}`, "claude update")];
    const name = "claude sign-in";
    const signIns = {
      works: ok(name, "signed in"),
      none: fail(name, "auth: it is not signed in", "claude auth login"),
      "broken-helper": fail(name, "auth: its apiKeyHelper gives no key", "mend apiKeyHelper in Claude's settings.json"),
    };
    return [ok("claude", version), signIns[signIn]];
  } catch (error) {
    return [{ name: "claude settings", status: "fail", problem: problemOf(error) }];
  }
}
