import { isWithin } from "../../base/files.ts";
import { asObject, asString, parseJson, toJson } from "../../base/json.ts";
import { REVIEWER_VARIABLE } from "../../base/login-shell.ts";
import { count, listSome, oneLine } from "../../base/text.ts";
import { afterEdit } from "../../hooks/after-edit.ts";
import { afterPlan } from "../../hooks/after-plan.ts";
import { beforeStop } from "../../hooks/before-stop.ts";
import type { Reason } from "../../hooks/unreviewed.ts";
import { type Call, command, usageError } from "../command.ts";

export default command({
  description: "Handle a hook event on stdin: Claude Code's edit or stop, or git's pre-push",
  operands: { usage: "[pre-push [REMOTE URL]]", takes: "text" },
  flags: {},
  examples: ["hook < event.json", "hook pre-push origin"],
  async run(call) {
    const [name] = call.words;
    if (name === "pre-push") return (await import("../pre-push.ts")).prePush(call);
    if (name !== undefined) throw usageError(`unexpected argument "${name}"`);
    // Errors are only logged, because a failure in this hook must never interrupt Claude's work.
    const json = await respond(call).catch((error: unknown) =>
      call.context.report.debug(`the hook says nothing: ${error}`),
    );
    return { text: json ? toJson(json) : "", json: json ?? {} };
  },
});

async function respond({ context, voice, stdin }: Call<unknown>): Promise<object | undefined> {
  const event = asObject(parseJson(stdin ?? (process.stdin.isTTY ? "" : await Bun.stdin.text())));
  if (process.env[REVIEWER_VARIABLE]) return undefined;
  const cwd = asString(event.cwd) ?? process.cwd();
  const inCheckout = (name: string, root: string): string =>
    voice.call(name, ...(isWithin(root, cwd) ? [] : ["--repo", root]));

  if (event.hook_event_name === "Stop") {
    const hold = await beforeStop(context, event, cwd);
    if (!hold) return undefined;
    const { root, reason, ids } = hold;
    const what = [
      ...(ids.length > 0 ? [`the review's ${listSome(ids)} must still be settled`] : []),
      ...(reason ? [describe(reason)] : []),
    ];
    const next = inCheckout(ids.length > 0 ? "findings" : "review", root);
    return tellClaude(
      "Stop",
      `${what.join(", and ")}. Go on with the codex-pane skill, or tell the user that this is unreviewed: ${next}`,
    );
  }
  if (event.permission_mode === "plan") {
    const plan = await afterPlan(event, cwd);
    const advice =
      "Before you present this plan, have its premises checked against the code with the codex-pane skill. The review changes no file";
    return plan ? tellClaude("PostToolUse", `${advice}: ${voice.call("review", "--plan", plan)}`) : undefined;
  }
  const suggestion = await afterEdit(context, event, cwd);
  if (!suggestion) return undefined;
  const advice = "Once this piece of work builds and its tests pass, get it reviewed with the codex-pane skill";
  return tellClaude(
    "PostToolUse",
    `${describe(suggestion.reason)}. ${advice}: ${inCheckout("review", suggestion.root)}`,
  );
}

/** Builds the hook output that passes `text` to Claude. After a Stop event, it also keeps Claude's turn going. */
function tellClaude(hookEventName: string, text: string): object {
  return { hookSpecificOutput: { hookEventName, additionalContext: `codex-pane: ${text}` } };
}

function describe(reason: Reason): string {
  const since = "since the last review";
  if (reason.is === "too-large") return `more than one review can hold has changed ${since}`;
  if (reason.is === "sensitive") return `${oneLine(reason.path)}, a security-sensitive path, has changed ${since}`;
  return `at least ${count(reason.lines, "line")} in ${count(reason.files, "file")} have changed ${since}`;
}
