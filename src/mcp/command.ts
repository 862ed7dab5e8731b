import { command } from "../cli/command.ts";
import { REVIEWER } from "../cli/flags.ts";
import { refuseReviewer } from "../pane/index.ts";

export default command({
  description: "Serve the review loop as MCP tools, on stdin and stdout",
  flags: REVIEWER,
  examples: ["mcp", "mcp --reviewer claude"],
  async run({ flags }) {
    refuseReviewer();
    // The SDK is large, and `--help` loads this file.
    await (await import("./server.ts")).serve(flags.reviewer);
    return { text: "", json: {} };
  },
});
