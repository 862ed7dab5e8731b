import { findCheckout } from "../../git/checkout.ts";
import { findCodexPane, locate, NO_PANE, type PaneStatus, statusOf, statusOfAll } from "../../pane/index.ts";
import { ClaudeReviewer } from "../../reviewer/claude.ts";
import { command, PANE_OPERAND, type Result, usageError } from "../command.ts";
import { REPO, REVIEWER, targetFrom } from "../flags.ts";
import { describeStatus } from "../wording/pane.ts";

export default command({
  description: "Say what the reviewer is doing, how much of its limits is used, and how to attach",
  operands: PANE_OPERAND,
  flags: { all: { type: "boolean", description: "Every checkout's pane" }, ...REVIEWER, ...REPO },
  examples: ["status", "status --all --json"],
  async run({ flags, words, context, defaultReviewer }) {
    const target = targetFrom(words, flags);
    if (flags.all && (target.pane !== undefined || flags.repo)) throw usageError("--all takes no pane and no --repo");
    if (flags.all) {
      const panes = await statusOfAll(context);
      return { text: panes.map(describeStatus).join("\n") || "none", json: { panes } };
    }
    if ((flags.reviewer ?? defaultReviewer) === "claude") {
      const { root } = await findCheckout(flags.repo);
      return resultOf(new ClaudeReviewer(context, { root, fresh: false }, 0).status());
    }
    const { checkout, found } =
      target.pane === undefined
        ? await locate(context, flags.repo)
        : { checkout: undefined, found: await findCodexPane(context, target) };
    return resultOf(found ? await statusOf(context, found) : { ...NO_PANE, repo: checkout?.root ?? null });
  },
});

function resultOf(status: PaneStatus): Result {
  return { text: describeStatus(status), json: status };
}
