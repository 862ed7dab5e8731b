import { dirname, resolve } from "node:path";
import { asObject, asString, parseJson } from "../base/json.ts";
import { log } from "../base/output.ts";
import { self } from "../base/shell.ts";
import { count, oneLine } from "../base/text.ts";
import { readStatus, type Status } from "../git/changes.ts";
import { type Checkout, findCheckout } from "../git/checkout.ts";
import { forkPoint } from "../git/history.ts";
import { type Marker, readMarker, writeMarker } from "./marker.ts";
import { measureUnreviewed } from "./unreviewed.ts";

const FILES_THRESHOLD = 3;
const LINES_THRESHOLD = 100;

/** What a PostToolUse hook prints to suggest a review, or undefined. An edit must never fail on its account. */
export async function hook(input: string): Promise<object | undefined> {
  try {
    const event = asObject(parseJson(input));
    const cwd = asString(event.cwd) ?? process.cwd();
    const { file_path, notebook_path } = asObject(event.tool_input);
    const edited = asString(file_path ?? notebook_path);
    const checkout = await findCheckout(edited ? dirname(resolve(cwd, edited)) : cwd);
    const reason = checkout.gitDir && (await reasonToSpeak(checkout));
    if (!reason) return undefined;
    const review = self("review", ...(`${cwd}/`.startsWith(`${checkout.root}/`) ? [] : ["--repo", checkout.root]));
    const additionalContext = `codex-pane: ${reason} since Codex last reviewed. Once this piece of work builds and its tests pass, get it reviewed with the codex-pane skill: ${review}`;
    return { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext } };
  } catch (error) {
    log.debug(`the hook says nothing: ${error}`);
    return undefined;
  }
}

/** A batch of changes is spoken of once. It ends with a review, with a commit, or when it is undone. */
async function reasonToSpeak(checkout: Checkout): Promise<string | undefined> {
  const status = await readStatus(checkout.root);
  const stored = readMarker(checkout);
  const marker = await currentMarker(checkout.root, stored, status);
  const { files, lines, sensitive } = await measureUnreviewed(checkout.root, marker, status);
  const isDue = files >= FILES_THRESHOLD || lines >= LINES_THRESHOLD || sensitive !== undefined;

  const spokeAt = isDue ? (status.head ?? "") : undefined;
  if (marker !== stored || spokeAt !== marker.spokeAt) writeMarker(checkout, { ...marker, spokeAt });
  if (!isDue || marker.spokeAt !== undefined) return undefined;
  return sensitive
    ? `${oneLine(sensitive)}, a security-sensitive path, has changed`
    : `at least ${count(lines, "line")} in ${count(files, "file")} have changed`;
}

/** Changes add up over commits, until one of them closes a batch that was spoken of, or HEAD leaves the branch. */
async function currentMarker(root: string, stored: Marker | undefined, { head, dirty }: Status): Promise<Marker> {
  if (!stored) return { head, files: {} };
  if (stored.head === head) return stored;
  const isSameBatch = stored.spokeAt === undefined || stored.spokeAt === (head ?? "");
  if (isSameBatch && stored.head && (await forkPoint(root, stored.head)) === stored.head) return stored;
  const stillDirty = new Set(dirty);
  return { head, files: Object.fromEntries(Object.entries(stored.files).filter(([path]) => stillDirty.has(path))) };
}
