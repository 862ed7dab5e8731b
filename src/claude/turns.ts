// Claude Code's turns for one checkout, as numbered folders in the state directory. A turn runs apart from the call that
// began it, so that call may be killed. Only one caller can create the next number, so turns never overlap.
import { closeSync, existsSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import {
  createOnce,
  listFolder,
  PRIVATE_FILE,
  readOwnJson,
  removeFolder,
  stateFolder,
  writePrivately,
} from "../base/files.ts";
import { isAlive } from "../base/pacer.ts";
import { checksum } from "../base/text.ts";
import { msBetween } from "../base/time.ts";
import { type PrintSettings, printCommand, printInput, SETTINGS } from "./print.ts";

const RECORD = "turn.json";
const KEPT_TURNS = 20;
const RecordSchema = v.object({
  session: v.string(),
  hash: v.string(),
  caller: v.number(),
  at: v.number(),
  uptime: v.optional(v.number()),
});

export interface ClaudeTurn extends v.InferOutput<typeof RecordSchema> {
  number: number;
  folder: string;
  output: string;
}

/** The shell notes when Claude Code has ended. Arguments: the turn's folder, the command. */
const KEEPER = `cd "$1" && shift && { "$@"; echo $? >ended.tmp; rm -f ${SETTINGS}; mv ended.tmp ended; }`;

export function turnOf(root: string, number: number): ClaudeTurn | undefined {
  const folder = join(turnsFolder(root), String(number));
  const record = v.safeParse(RecordSchema, readOwnJson(join(folder, RECORD)));
  return record.success ? { ...record.output, number, folder, output: join(folder, "output.jsonl") } : undefined;
}

/** Undefined if its conversation has been closed. */
export function latestTurn(root: string, number = latestNumber(root)): ClaudeTurn | undefined {
  const turn = turnOf(root, number);
  return turn && !hasMark(turn, "closed") ? turn : undefined;
}

/** 0 before the first. */
export function latestNumber(root: string): number {
  const numbers = listFolder(turnsFolder(root)).filter((name) => existsSync(join(turnsFolder(root), name, RECORD)));
  return Math.max(0, ...numbers.map(Number));
}

/** Returns false if another caller has begun that turn. */
export function beginTurn(
  { clock }: Context,
  number: number,
  settings: PrintSettings,
  text: string,
  images: string[],
): boolean {
  const { root, session } = settings;
  const folder = join(turnsFolder(root), String(number));
  const input = printInput(text, images, settings.isVerbatim);
  const record = { v: 1, session, hash: checksum(text), caller: process.pid, ...clock.moment() };
  if (!createOnce(join(folder, RECORD), JSON.stringify(record))) return false;
  const [inputFile, outputFile] = [join(folder, "input.jsonl"), join(folder, "output.jsonl")];
  writePrivately(inputFile, input);
  writePrivately(outputFile, "");
  const errors = openSync(join(folder, "errors"), "w", PRIVATE_FILE);
  const argv = ["/bin/sh", "-c", KEEPER, "sh", folder, ...printCommand(settings, folder, inputFile, outputFile)];
  const child = Bun.spawn(argv, { stdio: ["ignore", "ignore", errors], detached: true });
  writePrivately(join(folder, "pid"), String(child.pid));
  child.unref();
  closeSync(errors);
  removeFolder(join(turnsFolder(root), String(number - KEPT_TURNS)));
  return true;
}

/** The id of the process group that runs the turn or, until there is one, of its caller. Undefined once it has ended. */
export function runnerOf({ clock }: Context, turn: ClaudeTurn): number | undefined {
  const isBeforeRestart = msBetween(turn, clock.moment()) === Number.POSITIVE_INFINITY;
  if (isBeforeRestart || hasMark(turn, "ended") || hasMark(turn, "interrupted")) return undefined;
  const pid = Number(readNote(turn, "pid")) || turn.caller;
  return isAlive(pid) ? pid : undefined;
}

/** Returns whether it was running. */
export function stopTurn(context: Context, turn: ClaudeTurn): boolean {
  const pid = runnerOf(context, turn);
  if (pid === undefined) return false;
  mark(turn, "interrupted");
  if (pid !== turn.caller && isAlive(-pid)) process.kill(-pid, "SIGKILL");
  rmSync(join(turn.folder, SETTINGS), { force: true });
  return true;
}

export function mark({ folder }: ClaudeTurn, name: "interrupted" | "collected" | "closed"): void {
  writePrivately(join(folder, name), "");
}

export function hasMark({ folder }: ClaudeTurn, name: string): boolean {
  return existsSync(join(folder, name));
}

export function readNote(turn: ClaudeTurn, name: "pid" | "errors" | "ended"): string {
  return hasMark(turn, name) ? readFileSync(join(turn.folder, name), "utf8").trim() : "";
}

/**
 * Ends the conversation, and keeps any answer that a round has yet to collect. A running turn is stopped, or with
 * `ifIdle`, makes this function throw.
 */
export function closeTurns(context: Context, root: string, { ifIdle }: { ifIdle: boolean }): void {
  const latest = latestTurn(root);
  if (ifIdle && latest && runnerOf(context, latest)) throw new Failure({ cause: "busy", reviewer: "claude" });
  for (const name of listFolder(turnsFolder(root))) {
    const turn = turnOf(root, Number(name));
    if (turn) stopTurn(context, turn);
    if (turn && !hasMark(turn, "collected") && hasMark(turn, "ended")) mark(turn, "closed");
    else removeFolder(join(turnsFolder(root), name));
  }
  if (latestNumber(root) === 0) removeFolder(turnsFolder(root));
}

function turnsFolder(root: string): string {
  return join(stateFolder(), "claude", checksum(root));
}
