// Implements `Reviewer` for Claude Code in print mode.
import * as v from "valibot";
import type { Context } from "../base/context.ts";
import { Failure } from "../base/failure.ts";
import { Pacer } from "../base/pacer.ts";
import { checksum, lastLines } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import { EXPECTANT_PAUSE_MS, SCREEN_PAUSE_MS } from "../base/timings.ts";
import { refusalIn } from "../claude/print.ts";
import { failureFrom, readPrinted } from "../claude/stream.ts";
import {
  beginTurn,
  type ClaudeTurn,
  hasMark,
  latestNumber,
  latestTurn,
  mark,
  readNote,
  runnerOf,
  turnOf,
} from "../claude/turns.ts";
import { findSecrets } from "../git/secrets.ts";
import type { Reply } from "../pane/index.ts";
import type { AnswerLocation, ConversationChoice, Prompt, Reviewer, TurnOutcome } from "./reviewer.ts";
import { saidApartFrom } from "./said.ts";

export interface ClaudeRequest {
  root: string;
  model?: string;
  effort?: string;
  fresh: boolean;
  resume?: string;
}

/** A question continues the latest conversation, whatever that conversation was about. */
type Latest = { is: "latest" };

const DetailsSchema = v.object({ root: v.string(), number: v.number(), hash: v.string(), isResumed: v.boolean() });

export class ClaudeReviewer implements Reviewer {
  readonly name = "claude";
  readonly #deadline: Deadline;

  constructor(
    private readonly context: Context,
    private request: ClaudeRequest,
    timeoutMs: number,
  ) {
    this.#deadline = new Deadline(context.clock, timeoutMs);
  }

  async prepare(
    { text, native }: Prompt,
    conversation: ConversationChoice | Latest,
  ): Promise<{ place: AnswerLocation; hasWaited: boolean }> {
    if (native) throw new Failure({ cause: "no-native-review", of: "Claude" });
    const { root, fresh, resume } = this.request;
    const number = latestNumber(root);
    const latest = latestTurn(root, number);
    const hasWaited = latest !== undefined && runnerOf(this.context, latest) !== undefined;
    if (hasWaited && !(await this.#waitFor(latest))) throw new Failure({ cause: "busy", reviewer: this.name });

    const present = latest && readPrinted(latest.output).hasStarted ? latest.session : undefined;
    const usual = conversation.is === "of-work" ? resumable(conversation.earlier, root) : present;
    const session = fresh || conversation.is === "new" ? undefined : (resume ?? usual);
    const details = { root, number: number + 1, hash: checksum(text), isResumed: session !== undefined };
    return { place: { reviewer: this.name, conversation: session ?? crypto.randomUUID(), details }, hasWaited };
  }

  send(prompt: Prompt, place: AnswerLocation): Promise<boolean> {
    return this.#begin(prompt, place, { isVerbatim: true });
  }

  async #begin(
    prompt: Prompt,
    { conversation, details }: AnswerLocation,
    { isVerbatim }: { isVerbatim: boolean },
  ): Promise<boolean> {
    const { text, images = [], folder, start } = prompt;
    const { number, isResumed } = v.parse(DetailsSchema, details);
    const denied = await findSecrets(this.request.root, start);
    const isOurs = beginTurn(
      this.context,
      number,
      { ...this.request, session: conversation, isResumed, folder, denied, isVerbatim },
      text,
      images,
    );
    if (isOurs) this.request = { ...this.request, fresh: false, resume: undefined };
    return isOurs;
  }

  async collect({ details }: AnswerLocation, { wait }: { wait: boolean }): Promise<TurnOutcome> {
    const { root, number, hash } = v.parse(DetailsSchema, details);
    const turn = turnOf(root, number);
    if (turn?.hash !== hash) return { is: "lost" };
    if (!wait && runnerOf(this.context, turn)) return { is: "running" };
    if (!(await this.#waitFor(turn))) {
      throw new Failure({
        cause: "turn-running",
        seconds: this.#deadline.ms / 1000,
        quote: readPrinted(turn.output).step,
        source: "log",
      });
    }
    const { result, said, gotPrompt, received, model } = readPrinted(turn.output);
    if (result?.failure) return { is: "failed", failure: result.failure };
    if (result) {
      const { text, tokens } = result;
      const id = `${turn.session} ${turn.at}`;
      const before = saidApartFrom(text, said);
      return { is: "answered", answer: { id, text, before, gotPrompt, received, model, tokens } };
    }
    if (hasMark(turn, "interrupted")) return { is: "failed", failure: { code: "interrupted" } };

    const lastWords = lastLines(readNote(turn, "errors").replace(/^.*(job control|terminal process group).*$/gm, ""));
    const refusal = refusalIn(turn.folder);
    if (!refusal && readNote(turn, "ended") !== "127")
      return { is: "failed", failure: failureFrom(lastWords, "exited") };
    // Claude never received the prompt, so the next call must not mistake this turn for its own.
    if (hasMark(turn, "collected")) return { is: "lost" };
    mark(turn, "collected");
    throw refusal ?? new Failure({ cause: "missing-program", program: "claude", quote: lastWords });
  }

  /** Claude has no shell and cannot write, so its proofs are always inline commands. */
  async proofFiles(): Promise<{ files: [] }> {
    return { files: [] };
  }

  async history(): Promise<undefined> {}

  /**
   * Asks one question and returns the answer. If a call was cut off and is run again, the second call collects the
   * answer to the turn that the first call began.
   */
  async ask(prompt: Prompt): Promise<Reply> {
    const { root } = this.request;
    const latest = latestTurn(root);
    const isUncollected =
      latest?.hash === checksum(prompt.text) && !hasMark(latest, "collected") && !hasMark(latest, "interrupted");
    let place = isUncollected ? this.#placeOf(latest) : await this.#sendWhenFree(prompt, { is: "latest" });
    let outcome = await this.collect(place, { wait: true });
    if (outcome.is === "failed" && /No conversation found/.test(outcome.failure.quote ?? "")) {
      place = await this.#sendWhenFree(prompt, { is: "new" });
      outcome = await this.collect(place, { wait: true });
    }
    const turn = turnOf(root, v.parse(DetailsSchema, place.details).number);
    if (turn) mark(turn, "collected");
    if (outcome.is !== "answered") {
      throw new Failure({
        cause: "turn-failed",
        reviewer: this.name,
        failure: outcome.is === "failed" ? outcome.failure : { code: "exited" },
        source: "log",
      });
    }
    const { text, model = null, tokens = null } = outcome.answer;
    const durationMs = (turn && readPrinted(turn.output).result?.durationMs) ?? null;
    return { pane: null, reply: text, thread: place.conversation, model, durationMs, tokens };
  }

  async #sendWhenFree(prompt: Prompt, conversation: ConversationChoice | Latest): Promise<AnswerLocation> {
    for (;;) {
      const { place } = await this.prepare(prompt, conversation);
      if (await this.#begin(prompt, place, { isVerbatim: false })) return place;
    }
  }

  #placeOf({ session, number, hash }: ClaudeTurn): AnswerLocation {
    return {
      reviewer: this.name,
      conversation: session,
      details: { root: this.request.root, number, hash, isResumed: true },
    };
  }

  /** Waits for the turn to end. Returns false if the call's time runs out first. */
  async #waitFor(turn: ClaudeTurn): Promise<boolean> {
    const { context } = this;
    using pacer = new Pacer(context.clock, runnerOf(context, turn));
    for (let hasStirred = true; runnerOf(context, turn); ) {
      if (this.#deadline.passed) return false;
      context.report.progress("Claude is working");
      const pause: number = hasStirred ? EXPECTANT_PAUSE_MS : SCREEN_PAUSE_MS / 2;
      hasStirred = await pacer.pause(turn.output, Math.min(pause, this.#deadline.leftMs), () => false);
    }
    return true;
  }
}

/**
 * Returns the earlier session's id if it can be resumed here. Claude Code keeps its sessions by folder, so a session
 * that began in another folder cannot continue in this one.
 */
function resumable(earlier: AnswerLocation | undefined, root: string): string | undefined {
  const isHere = earlier?.reviewer === "claude" && v.parse(DetailsSchema, earlier.details).root === root;
  return isHere ? earlier.conversation : undefined;
}
