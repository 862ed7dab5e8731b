// Implements `hook pre-push`. Unlike the hooks that Claude Code calls, this hook does not swallow errors, so any error
// makes git stop the push.
import { Failure } from "../base/failure.ts";
import type { Problem } from "../base/problems.ts";
import { oneLine } from "../base/text.ts";
import { findRepository } from "../git/checkout.ts";
import { gateView, judgePush, type PushedRef } from "../review/index.ts";
import { type Call, type Result, usageError } from "./command.ts";
import { whyShut } from "./shut.ts";
import { describeGate } from "./wording/gate.ts";
import { type Voice, withComment } from "./wording/voice.ts";

/** Matches one line of git's input. The source ref appears as the user typed it, so it may contain spaces. */
const LINE = /^(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$/;

export async function prePush({ context, voice, stdin }: Call<unknown>): Promise<Result> {
  if (stdin === undefined && process.stdin.isTTY) throw usageError("hook pre-push reads git's lines on stdin");
  const refs = (stdin ?? (await Bun.stdin.text())).split(/\r?\n/).filter(Boolean).map(readLine);
  const checkout = await findRepository();
  if (!checkout.git) throw new Failure({ cause: "outside-git", root: checkout.root });

  const refusals = await judgePush(context, checkout, refs);
  const [first] = refusals;
  return {
    text: refusals.map(({ target, gate }) => `${target}: ${describeGate(gate)}`).join("\n"),
    json: { refused: refusals.map(({ target, gate }) => ({ ref: target, ...gateView(gate) })) },
    problem: first && (await whyShut(first.workspace, first.gate, { isCommit: true, ref: first.target })),
    next: (usual) => pastObstacle(first?.gate.obstacle, voice) ?? usual,
  };
}

/**
 * Returns advice for an obstacle that stops a push. The usual advice is to add a flag to the call, but the user cannot
 * pass flags to git's hook.
 */
function pastObstacle(obstacle: Problem | undefined, { call }: Voice): string | undefined {
  if (obstacle?.cause === "too-large")
    return "make the change smaller, or push a .gitattributes that marks it linguist-generated first";
  const needsBase = obstacle?.cause === "no-base" || (obstacle?.cause === "no-shared-history" && !obstacle.shallow);
  return needsBase
    ? withComment(call("review", "--base", "REF"), "on that branch; REF is where its work starts")
    : undefined;
}

function readLine(line: string): PushedRef {
  const [, source, id, target, oldId] = LINE.exec(line) ?? [];
  if (!source || !target) throw usageError(`this is not a line that git gives a pre-push hook: ${oneLine(line)}`);
  const unlessZero = (each = ""): string | undefined => (/^0+$/.test(each) ? undefined : each);
  return { source, id: unlessZero(id), target, oldId: unlessZero(oldId) };
}
