// The PostToolUse hook, which suggests a review once for each batch of changes.
import { dirname, resolve } from "node:path";
import type { Context } from "../base/context.ts";
import { asObject, asString, type JsonObject } from "../base/json.ts";
import { note } from "../review/index.ts";
import { measureUnreviewed, type Reason, reasonToSpeak } from "./unreviewed.ts";

export interface Suggestion {
  root: string;
  reason: Reason;
}

/** A batch ends with a review, with a commit, or when it is undone. */
export async function afterEdit(context: Context, event: JsonObject, cwd: string): Promise<Suggestion | undefined> {
  const { file_path, notebook_path } = asObject(event.tool_input);
  const edited = asString(file_path ?? notebook_path);
  const unreviewed = await measureUnreviewed(context, edited ? dirname(resolve(cwd, edited)) : cwd);
  if (!unreviewed) return undefined;
  const { workspace, sizes } = unreviewed;
  const { head } = workspace.status;

  let reason: Reason | undefined;
  note(workspace, ({ reminder }) => {
    reason = undefined;
    if (!reasonToSpeak(sizes)) return reminder && { reminder: undefined };
    const spokenOf = new Map(reminder?.files);
    if (reminder?.head === head) return undefined;
    // What was spoken of before the commit is still unreviewed, but it is no news.
    reason = reasonToSpeak(sizes.entries().map(([path, lines]) => [path, lines - (spokenOf.get(path) ?? 0)]));
    return reason && { reminder: { head, files: [...sizes] } };
  });
  return reason && { root: workspace.checkout.root, reason };
}
