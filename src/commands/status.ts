import { Failure } from "../base/failure.ts";
import { locate, lookAtOurs } from "../pane/find.ts";
import { describeStatus, type Status, statusOf, statusOfAll } from "../pane/status.ts";
import { command } from "./command.ts";
import { REPO } from "./flags.ts";

export default command({
  description: "Say what Codex is doing, and how to attach to its pane",
  operands: "[pane]",
  flags: { all: { type: "boolean", description: "Every checkout's pane" }, ...REPO },
  examples: ["status", "status --all --json"],
  async run(flags, { words: [pane] }) {
    if (flags.all && (pane !== undefined || flags.repo))
      throw new Failure("usage", "--all takes no pane and no --repo");
    if (flags.all) {
      const panes = await statusOfAll();
      return { text: panes.map(describeStatus).join("\n") || "none", json: { panes } };
    }
    const status = pane === undefined ? await ofCheckout(flags.repo) : await statusOf(await lookAtOurs({ pane }));
    return { text: describeStatus(status), json: status };
  },
});

async function ofCheckout(repo: string | undefined): Promise<Status> {
  const { checkout, view } = await locate(repo);
  return statusOf(view, checkout.root);
}
