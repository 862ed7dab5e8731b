import { addOwnSettings, helperGivesKey } from "../../claude/own-settings.ts";
import { NO_KEY } from "../../claude/print.ts";
import { command, usageError } from "../command.ts";

export default command({
  description: "Add the user's own settings to those of a turn of Claude's; only our own launch calls this",
  operands: { usage: "<folder>", takes: "one" },
  flags: { "try-helper": { type: "boolean", description: "Also say if their apiKeyHelper gives no key" } },
  examples: ["start-claude FOLDER"],
  async run({ words: [folder], flags }) {
    if (!folder) throw usageError("start-claude is called by codex-pane itself");
    const settings = addOwnSettings(folder, process.cwd());
    return { text: flags["try-helper"] && !(await helperGivesKey(settings)) ? NO_KEY : "", json: {} };
  },
});
