// A restricted Claude Code reads no settings file, so we hand it those of the user's settings that a reviewer needs.
// Only their rc files know where these are. So the login shell calls us back, as `start-claude`, before Claude Code starts.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { Failure, messageOf, problemOf } from "../base/failure.ts";
import { readOwnJson, writePrivately } from "../base/files.ts";
import { asObject } from "../base/json.ts";
import { run } from "../base/run.ts";
import { PROBE_MS } from "../base/timings.ts";
import { absolutePattern, REFUSAL, SETTINGS } from "./print.ts";
import { JsonSettings } from "./settings.ts";

// Claude Code ignores a whole file for one value of the wrong type, and our denials would go with it.
const Text = v.optional(v.string());
const DenialsSchema = v.object({ permissions: v.optional(v.object({ deny: v.optional(v.array(v.string())) })) });
const UserSchema = v.object({
  ...DenialsSchema.entries,
  apiKeyHelper: Text,
  awsAuthRefresh: Text,
  awsCredentialExport: Text,
  gcpAuthRefresh: Text,
  env: v.optional(v.record(v.string(), v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String)))),
  model: Text,
  modelOverrides: v.optional(v.record(v.string(), v.string())),
});
type OwnSettings = v.InferOutput<typeof UserSchema>;

/** Adds to the settings in `folder`. A project may come from anybody, so of its settings only the denials count. */
export function addOwnSettings(folder: string, root: string): OwnSettings {
  const home = resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
  const user = read(join(home, "settings.json"), UserSchema, folder);
  const ofProject = ["settings.json", "settings.local.json"].flatMap((name) =>
    denialsOf(read(join(root, ".claude", name), DenialsSchema, folder), root),
  );
  const ours = denialsOf(v.parse(DenialsSchema, readOwnJson(join(folder, SETTINGS))), folder);
  const settings = { ...user, permissions: { deny: [...ours, ...denialsOf(user, home), ...ofProject] } };
  writePrivately(join(folder, SETTINGS), JSON.stringify(settings));
  return settings;
}

/** Claude Code calls itself signed in as soon as there is a helper, whether or not that works. */
export async function helperGivesKey({ apiKeyHelper, env }: OwnSettings): Promise<boolean> {
  if (!apiKeyHelper) return true;
  const { ok, stdout } = await run(["/bin/sh", "-c", apiKeyHelper], { env, timeout: PROBE_MS / 2 });
  return ok && stdout.trim() !== "";
}

/** A path with one slash in front starts at `base`, which for the file that we write would be another folder. */
function denialsOf({ permissions }: v.InferOutput<typeof DenialsSchema>, base: string): string[] {
  const anchor = (rule: string): string => rule.replace(/(?<=^\w+\()\/(?!\/)/, () => `${absolutePattern(base)}/`);
  return (permissions?.deny ?? []).map(anchor);
}

/** The denials of a file that cannot be read are unknown, so the turn does not start. The reason is left in `folder`. */
function read<Schema extends v.GenericSchema>(file: string, schema: Schema, folder: string): v.InferOutput<Schema> {
  let quote: string;
  try {
    const result = v.safeParse(schema, new JsonSettings(file).get([]));
    if (result.success) return result.output;
    quote = `"${v.getDotPath(result.issues[0])}" has the wrong type`;
  } catch (error) {
    const problem = problemOf(error);
    quote =
      problem.cause === "unreadable-file"
        ? "it is not UTF-8 text"
        : String(asObject(problem).quote ?? messageOf(error));
  }
  writePrivately(join(folder, REFUSAL), JSON.stringify({ file, quote }));
  throw new Failure({ cause: "unparsable-settings", file, quote });
}
