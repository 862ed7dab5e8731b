import { cleanup } from "../../delegate/cleanup.ts";
import { command, PANE_OPERAND } from "../command.ts";
import { REPO, targetFrom } from "../flags.ts";

export default command({
  description: "Close the pane; for a delegation, also save its patch and remove its worktree",
  operands: PANE_OPERAND,
  flags: { "if-idle": { type: "boolean", description: "Exit 5, and close nothing, if a turn is running" }, ...REPO },
  examples: ["cleanup --if-idle", "cleanup %13"],
  async run({ flags, words, context }) {
    return { text: "", json: await cleanup(context, targetFrom(words, flags), { ifIdle: flags["if-idle"] }) };
  },
  onProblem: ({ cause }) =>
    cause === "busy" ? { next: () => "leave the cleanup to the caller that started the turn" } : undefined,
});
