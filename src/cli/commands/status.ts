import { statusOfAll } from "../../pane/index.ts";
import { reviewerNamed } from "../../reviewer/registry.ts";
import { command, PANE_OPERAND, usageError } from "../command.ts";
import { REPO, REVIEWER, targetFrom } from "../flags.ts";
import { describeStatus } from "../wording/pane.ts";

export default command({
  description: "Say what the reviewer is doing, how much of its limits is used, and how to attach",
  operands: PANE_OPERAND,
  flags: { all: { type: "boolean", description: "Show the panes of all checkouts" }, ...REVIEWER, ...REPO },
  examples: ["status", "status --all --json"],
  async run({ flags, words, context, defaultReviewer }) {
    const target = targetFrom(words, flags);
    if (flags.all && (target.pane !== undefined || flags.repo)) throw usageError("--all takes no pane and no --repo");
    if (flags.all) {
      const panes = await statusOfAll(context);
      return { text: panes.map(describeStatus).join("\n") || "none", json: { panes } };
    }
    const reviewer = await reviewerNamed(flags.reviewer ?? defaultReviewer).load();
    const status = await reviewer.status(context, target);
    return { text: describeStatus(status), json: status };
  },
});
