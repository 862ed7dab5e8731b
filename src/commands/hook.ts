import { toJson } from "../base/json.ts";
import { hook } from "../claude/hook.ts";
import { command } from "./command.ts";

export default command({
  description: "The PostToolUse hook: suggest a review once enough has changed",
  flags: {},
  examples: ["hook < event.json"],
  async run() {
    const suggestion = await hook(process.stdin.isTTY ? "" : await Bun.stdin.text());
    return { text: suggestion ? toJson(suggestion) : "", json: suggestion ?? {} };
  },
});
