import { asObject, asString, parseJson, toJson } from "../base/json.ts";
import { self } from "../base/shell.ts";
import { count, oneLine } from "../base/text.ts";
import { context } from "../cli/context.ts";
import { afterEdit } from "../hooks/after-edit.ts";
import type { Reason } from "../hooks/unreviewed.ts";
import { command } from "./command.ts";

export default command({
  description: "The PostToolUse hook: suggest a review once enough has changed",
  flags: {},
  examples: ["hook < event.json"],
  async run() {
    const event = asObject(parseJson(process.stdin.isTTY ? "" : await Bun.stdin.text()));
    const cwd = asString(event.cwd) ?? process.cwd();
    const suggestion = await afterEdit(context, event, cwd).catch(() => undefined);
    if (!suggestion) return { text: "", json: {} };
    const review = self("review", ...(`${cwd}/`.startsWith(`${suggestion.root}/`) ? [] : ["--repo", suggestion.root]));
    const additionalContext = `codex-pane: ${describe(suggestion.reason)} since Codex last reviewed. Once this piece of work builds and its tests pass, get it reviewed with the codex-pane skill: ${review}`;
    const json = { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext } };
    return { text: toJson(json), json };
  },
});

function describe(reason: Reason): string {
  if (reason.is === "too-large") return "more than one review can hold has changed";
  if (reason.is === "sensitive") return `${oneLine(reason.path)}, a security-sensitive path, has changed`;
  return `at least ${count(reason.lines, "line")} in ${count(reason.files, "file")} have changed`;
}
