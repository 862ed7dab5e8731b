// The PostToolUse hook in plan mode, which suggests a review once for each plan that is long enough to deserve one.
import { join, resolve } from "node:path";
import { createOnce, readText, stateFolder } from "../base/files.ts";
import { asObject, asString, type JsonObject } from "../base/json.ts";
import { checksum } from "../base/text.ts";
import { UNUSED_CACHE_MS } from "../base/timings.ts";
import { sweep } from "../sandbox/scratch.ts";

const LEAST_LINES = 20;

/** Returns the plan's file if its review should be suggested now. In plan mode, Claude can write no other file. */
export async function afterPlan(event: JsonObject, cwd: string): Promise<string | undefined> {
  const written = asString(asObject(event.tool_input).file_path);
  if (!written?.endsWith(".md")) return undefined;
  const file = resolve(cwd, written);
  const lines = (await readText(file)).trim().split(/\r\n?|\n/);
  if (lines.length < LEAST_LINES) return undefined;
  // A session writes each of its plans to the same file, so a new first line counts as a new plan.
  const folder = join(stateFolder(), "suggested-plans");
  sweep(folder, "", UNUSED_CACHE_MS);
  return createOnce(join(folder, checksum(`${file}\n${lines[0]}`)), "") ? file : undefined;
}
