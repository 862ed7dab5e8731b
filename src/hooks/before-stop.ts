// The Stop hook, which holds Claude once when it is about to finish with the gate shut.
import type { Context } from "../base/context.ts";
import { asArray, asObject, asString, type JsonObject } from "../base/json.ts";
import { checksum } from "../base/text.ts";
import { note } from "../review/index.ts";
import { measureUnreviewed, type Reason, reasonToSpeak } from "./unreviewed.ts";

export interface Hold {
  root: string;
  reason?: Reason;
  /** The findings that block. */
  ids: string[];
}

const REMEMBERED_STOPS = 50;
const REVIEW_CALL = /codex-pane.*\s(review|wait)\b/s;

export async function beforeStop(context: Context, event: JsonObject, cwd: string): Promise<Hold | undefined> {
  const isReviewing = asArray(event.background_tasks)
    .map(asObject)
    .some(({ command, status }) => status === "running" && REVIEW_CALL.test(asString(command) ?? ""));
  if (event.stop_hook_active === true || isReviewing) return undefined;
  const unreviewed = await measureUnreviewed(context, cwd);
  if (!unreviewed) return undefined;

  const { workspace, gate, sizes, digest } = unreviewed;
  const reason = reasonToSpeak(sizes);
  const ids = gate.findings.map(({ name }) => name);
  if (!reason && ids.length === 0) return undefined;
  const content = checksum(`${digest} ${reason?.is === "too-large"}`);
  const isFirst = note(workspace, ({ heldFor = [] }) =>
    heldFor.includes(content) ? undefined : { heldFor: [...heldFor.slice(-REMEMBERED_STOPS), content] },
  );
  return isFirst ? { root: workspace.checkout.root, reason, ids } : undefined;
}
