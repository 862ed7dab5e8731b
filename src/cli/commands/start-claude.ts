import { addOwnSettings, helperGivesKey } from "../../claude/own-settings.ts";
import { NO_KEY } from "../../claude/print.ts";
import { command, usageError } from "../command.ts";

export default command({
  description: "Add the user's settings to the settings for a Claude turn (internal)",
  operands: { usage: "<folder>", takes: "one" },
  flags: { "try-helper": { type: "boolean", description: "Also report if the user's apiKeyHelper returns no key" } },
  examples: ["start-claude FOLDER"],
  async run({ words: [folder], flags }) {
    if (!folder) throw usageError("start-claude is called by codex-pane itself");
    const settings = addOwnSettings(folder, process.cwd());
    return { text: flags["try-helper"] && !(await helperGivesKey(settings)) ? NO_KEY : "", json: {} };
  },
});
