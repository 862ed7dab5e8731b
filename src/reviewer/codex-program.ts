// Implements `ReviewerProgram`, which the commands use, for Codex running in its pane.
import * as pane from "../pane/index.ts";
import { CodexReviewer } from "./codex.ts";
import type { ReviewerProgram } from "./program.ts";

export const codex: ReviewerProgram = {
  forRounds: (context, launch, timeoutMs) => new CodexReviewer(context, launch, timeoutMs),

  async ask(context, { repo, launch, ...asking }) {
    const { checkout, found } = await pane.locate(context, repo);
    const finished = await pane.ask(context, { ...asking, launch: { ...launch, root: checkout.root } }, found);
    return { ...pane.replyOf(finished), source: finished.source };
  },

  async status(context, target) {
    const { checkout, found } =
      target.pane === undefined
        ? await pane.locate(context, target.repo)
        : { checkout: undefined, found: await pane.findCodexPane(context, target) };
    return found ? pane.statusOf(context, found) : { ...pane.NO_PANE, repo: checkout?.root ?? null };
  },

  async interrupt(context, target) {
    const found = await pane.requirePane(context, target);
    return { pane: found.pane.id, interrupted: await pane.interrupt(context, found) };
  },

  async findOpen(context, target) {
    const found = await pane.findAnyPane(context, target);
    if (!found) return undefined;
    return {
      repo: found.repo,
      pane: found.pane.id,
      thread: () => pane.resumableThread(found),
      close: (options) => pane.closePane(context, found, options),
    };
  },

  probe: async (...words) => (await import("./codex-checks.ts")).checkCodexSetUp(...words),
};
