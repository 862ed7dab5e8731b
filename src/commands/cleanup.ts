import { cleanup } from "../delegate/cleanup.ts";
import { command } from "./command.ts";
import { REPO } from "./flags.ts";

export default command({
  description: "Close the pane; for a delegation, also save its patch and remove its worktree",
  operands: "[pane]",
  flags: REPO,
  examples: ["cleanup", "cleanup %13"],
  async run(flags, { words: [pane] }) {
    return { text: "", json: await cleanup({ pane, repo: flags.repo }) };
  },
});
