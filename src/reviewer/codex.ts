// Codex in its pane, as a reviewer.
import * as v from "valibot";
import { Failure } from "../base/failure.ts";
import { TURN_FAILURES, type TurnFailure } from "../base/problems.ts";
import { digest } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import { classifyError } from "../codex/errors.ts";
import { type Message, toMessage } from "../codex/input.ts";
import { findLog, sizeOf, threadOf } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import { logsBegunWith, toolOutputsOf } from "../codex/log/received.ts";
import { LogTail } from "../codex/log/tail.ts";
import { answerOf, type Turn, tokensOf } from "../codex/log/turn.ts";
import { currentLog } from "../pane/conversation.ts";
import { isOccupied } from "../pane/delivery.ts";
import { ensure, STARTUP_SECONDS } from "../pane/ensure.ts";
import { busy, noLog } from "../pane/failures.ts";
import { findPane } from "../pane/find.ts";
import { type LaunchRequest, noteDrift } from "../pane/launch.ts";
import { whenFree } from "../pane/queue.ts";
import { requireLog } from "../pane/reply.ts";
import { send } from "../pane/send.ts";
import type { View } from "../pane/view.ts";
import { waitForTurn } from "../pane/wait.ts";
import type { Answer, ConversationChoice, History, Outcome, Place, Prompt, Reviewer } from "./reviewer.ts";

/** The log and its size before the message, which a thread has not before its first, and the message's hash. */
const DetailsSchema = v.object({
  home: v.string(),
  file: v.optional(v.string()),
  offset: v.number(),
  hash: v.string(),
});

export class CodexReviewer implements Reviewer {
  readonly name = "codex";
  #launch: LaunchRequest;
  #deadline: Deadline;
  /** The look on which the latest place rests. */
  #ready: View | undefined;

  constructor(launch: LaunchRequest, seconds: number) {
    this.#launch = launch;
    this.#deadline = new Deadline(seconds);
  }

  async prepare(prompt: Prompt, conversation: ConversationChoice): Promise<{ place: Place; hasWaited: boolean }> {
    const { root } = this.#launch;
    const seconds = this.#deadline.seconds;
    let attempts = 0;
    const view = await whenFree(root, this.#deadline, await findPane(root), async (found) => {
      attempts++;
      const resume = this.#launch.resume ?? (found || this.#launch.fresh ? undefined : resumable(conversation));
      const request =
        conversation.is === "new" ? { ...this.#launch, fresh: true, resume: undefined } : { ...this.#launch, resume };
      const { view, launched } = await ensure(request, new Deadline(Math.min(seconds, STARTUP_SECONDS)), found);
      requireLog(view);
      if (launched) this.#deadline = new Deadline(seconds);
      if (isOccupied(view) && view.activity.state !== "needs-input") throw busy(view);
      return view;
    });
    this.#launch = { ...this.#launch, fresh: false, resume: undefined };
    this.#ready = view;
    return { place: placeOf(view, digest(messageOf(prompt).text)), hasWaited: attempts > 1 };
  }

  async send(prompt: Prompt): Promise<boolean> {
    if (!this.#ready) return false;
    try {
      await send(this.#ready, messageOf(prompt));
      return true;
    } catch (error) {
      if (error instanceof Failure && error.code === "busy") return false;
      throw error;
    }
  }

  async collect(place: Place, { wait }: { wait: boolean }): Promise<Outcome> {
    const logged = loggedOutcome(place);
    if (logged.is === "answered") return logged;
    const view = await findPane(this.#launch.root);
    const outcome = loggedOutcome(place);
    if (!view?.sent || view.sent.hash !== v.parse(DetailsSchema, place.details).hash) {
      return outcome.is === "running" ? { is: "failed", failure: { code: "exited" } } : outcome;
    }
    try {
      const finished = await waitForTurn(view, view.sent, wait ? this.#deadline : new Deadline(0));
      if (finished.view.pane.pid === view.sent.pid) await noteDrift(finished.view, finished.turn);
      const answered = loggedOutcome(place);
      if (answered.is !== "answered") throw noLog(view);
      return answered;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === "timeout" && !wait) return { is: "running" };
      if (error.code === "not-delivered") return { is: "lost" };
      const code = TURN_FAILURES.find((each) => each === error.code);
      if (!code) throw error;
      return { is: "failed", failure: { code, quote: error.quote, retryable: error.retryable } };
    }
  }

  async history({ wait }: { wait: boolean }): Promise<History | undefined> {
    const view = await findPane(this.#launch.root).catch(() => undefined);
    const file = view && currentLog(view);
    if (!view || !file) return undefined;
    if (wait && isOccupied(view)) await waitForTurn(view, view.sent, this.#deadline).catch(() => undefined);
    const exchanges = Iterator.from(turnsBackwards(file)).map((turn) => {
      const text = turn.messages.length === 1 ? answerOf(turn) : undefined;
      const answer = text === undefined ? undefined : { id: turn.id, text, native: turn.native?.result };
      return {
        id: turn.id,
        message: turn.messages[0] ?? "",
        isRunning: turn.state === "running" && isOccupied(view),
        answer,
      };
    });
    return { place: placeOf(view, ""), exchanges };
  }
}

function messageOf({ text, native }: Prompt): Message {
  return { text: toMessage(text).text, kind: native ? "review" : "text" };
}

function placeOf(view: View, hash: string): Place {
  const file = currentLog(view);
  const details = { home: view.home ?? "", file, offset: (file && sizeOf(file)) || 0, hash };
  return { reviewer: "codex", conversation: view.thread ?? "", pane: view.pane.id, details };
}

function resumable(conversation: ConversationChoice): string | undefined {
  const earlier = conversation.is === "present" ? conversation.earlier : undefined;
  const file =
    earlier?.reviewer === "codex" && findLog(v.parse(DetailsSchema, earlier.details).home, earlier.conversation);
  return file ? threadOf(file) : undefined;
}

/** What the log alone says. */
function loggedOutcome({ conversation, details }: Place): Outcome {
  const { home, file: known, offset, hash } = v.parse(DetailsSchema, details);
  const file = known ?? findLog(home, conversation);
  const tail = file ? new LogTail(file, offset) : undefined;
  tail?.readOn();
  const turn = tail?.turns.findLast(({ messages }) => messages.some((message) => digest(message.trim()) === hash));
  if (!file || !turn) return { is: "lost" };
  if (turn.state === "running") return { is: "running" };
  const text = turn.messages.length === 1 ? answerOf(turn) : undefined;
  return text === undefined
    ? { is: "failed", failure: failureOf(turn) }
    : { is: "answered", answer: answerFrom(turn, text, file, offset) };
}

function answerFrom(turn: Turn, text: string, file: string, offset: number): Answer {
  const received = turn.native
    ? logsBegunWith(file, turn.id)
        .map((other) => toolOutputsOf(other, 0, turn.id))
        .find(Boolean)
    : toolOutputsOf(file, offset, turn.id);
  return { id: turn.id, text, native: turn.native?.result, received, model: turn.model, tokens: tokensOf(turn) };
}

function failureOf(turn: Turn): TurnFailure {
  if (turn.state === "cut") return { code: "exited" };
  if (turn.state === "aborted" || turn.messages.length > 1) return { code: "interrupted" };
  return turn.error ? { ...classifyError(turn.error), quote: turn.error.message } : { code: "no-answer" };
}
