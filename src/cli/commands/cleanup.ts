import { cleanup } from "../../delegate/cleanup.ts";
import { findCheckout } from "../../git/checkout.ts";
import { collectAnswers } from "../../review/index.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { launchFrom, REPO, targetFrom } from "../flags.ts";
import { servicesFor } from "../loops.ts";

export default command({
  description: "Close the pane; for a delegation, also save its patch and remove its worktree",
  operands: PANE_OPERAND,
  flags: { "if-idle": { type: "boolean", description: "Exit 5, and close nothing, if a turn is running" }, ...REPO },
  examples: ["cleanup --if-idle", "cleanup %13"],
  async run(call) {
    const { flags, words, context } = call;
    const saveAnswers = async (root: string): Promise<void> =>
      collectAnswers(context, await findCheckout(root), servicesFor(call, { ...launchFrom({}), root }, 0));
    const options = { ifIdle: flags["if-idle"], saveAnswers };
    return { text: "", json: await cleanup(context, targetFrom(words, flags), options) };
  },
  onProblem: ({ cause }) =>
    cause === "busy" ? { next: () => "leave the cleanup to the caller that started the turn" } : undefined,
});
