// Implements `Reviewer` for Codex running in its pane.
import * as v from "valibot";
import type { Context } from "../base/context.ts";
import { hasCause, problemOf } from "../base/failure.ts";
import { sizeOf } from "../base/files.ts";
import { digest } from "../base/text.ts";
import { Deadline } from "../base/time.ts";
import { codexHome } from "../codex/config.ts";
import { scratchFolder } from "../codex/folders.ts";
import { type Message, toMessage } from "../codex/input.ts";
import { findLog, threadOf } from "../codex/log/files.ts";
import { turnsBackwards } from "../codex/log/history.ts";
import { logsBegunWith, receptionOf } from "../codex/log/received.ts";
import { LogTail } from "../codex/log/tail.ts";
import { answerOf, type Turn, tokensOf } from "../codex/log/turn.ts";
import { skillNames, withoutSkillMentions } from "../codex/skills.ts";
import * as pane from "../pane/index.ts";
import type { ProofFolder } from "../sandbox/proof-files.ts";
import { collectProofFolder, startProofFolder } from "../sandbox/proof-folder.ts";
import type { Answer, AnswerLocation, ConversationChoice, History, Prompt, Reviewer, TurnOutcome } from "./reviewer.ts";
import { saidApartFrom } from "./said.ts";

/**
 * Locates a message by its hash, the log file, and the size of the log before the message was sent. `file` is optional
 * because a thread has no log before its first message.
 */
const DetailsSchema = v.object({
  home: v.string(),
  file: v.optional(v.string()),
  offset: v.number(),
  hash: v.string(),
});

type Switch = Partial<Pick<pane.LaunchRequest, "fresh" | "resume" | "home">>;

export class CodexReviewer implements Reviewer {
  readonly name = "codex";
  #launch: pane.LaunchRequest;
  #deadline: Deadline;
  /**
   * The latest observation of the pane: either the one in which `prepare` found the pane free, or one of the turn that
   * `send` began.
   */
  #seen: pane.Observation | undefined;
  /** The skill names that `prepare` found, kept so that `send` builds the same message. */
  #skills = new Set<string>();

  constructor(
    private readonly context: Context,
    launch: pane.LaunchRequest,
    timeoutMs: number,
  ) {
    this.#launch = launch;
    this.#deadline = new Deadline(context.clock, timeoutMs);
  }

  async prepare(
    prompt: Prompt,
    conversation: ConversationChoice,
  ): Promise<{ place: AnswerLocation; hasWaited: boolean }> {
    const { context } = this;
    const { root } = this.#launch;
    this.#launch = { ...this.#launch, start: prompt.start };
    // Text that cannot be sent is refused before anything is launched.
    toMessage(prompt.text);
    let attempts = 0;
    this.#seen = await pane.whenFree(
      context,
      root,
      this.#deadline,
      await pane.findPane(context, root),
      async (found) => {
        attempts++;
        const { observation, launched } = await this.#ensure(this.#switchFor(conversation, found, attempts > 1), found);
        if (launched) this.#deadline = new Deadline(context.clock, this.#deadline.ms);
        if (pane.occupancy(observation).is === "busy") throw pane.busyFailure(observation);
        return observation;
      },
    );
    this.#launch = { ...this.#launch, fresh: false, resume: undefined };
    this.#skills = skillNames(root, this.#seen.home ?? codexHome());
    const { text } = messageOf(prompt, this.#skills);
    return { place: placeOf(this.#seen, digest(text)), hasWaited: attempts > 1 };
  }

  async send(prompt: Prompt): Promise<boolean> {
    const free = this.#seen;
    this.#seen = undefined;
    const { proofs } = prompt;
    if (free && proofs) startProofFolder(scratchFolder(free.repo), proofs.round, proofs.files);
    try {
      this.#seen = free && (await pane.send(this.context, free, messageOf(prompt, this.#skills)));
    } catch (error) {
      if (!hasCause(error, "busy")) throw error;
    }
    return this.#seen !== undefined;
  }

  async collect(place: AnswerLocation, { wait }: { wait: boolean }): Promise<TurnOutcome> {
    const { hash } = v.parse(DetailsSchema, place.details);
    const started = this.#seen?.sent?.hash === hash ? this.#seen : undefined;
    this.#seen = undefined;
    const logged = started ? undefined : loggedOutcome(place);
    if (logged?.is === "answered") return logged;

    const observation = started ?? (await this.#findPaneIfAny(place.pane?.repo));
    if (observation?.sent?.hash !== hash) {
      // No pane is running the turn any more, so the log holds all that the turn will ever produce.
      const outcome = loggedOutcome(place);
      return outcome.is === "running" ? { is: "failed", failure: { code: "exited" } } : outcome;
    }
    try {
      const { turn } = await pane.finishTurn(
        this.context,
        observation,
        wait ? this.#deadline : new Deadline(this.context.clock, 0),
      );
      const { file, offset } = observation.sent;
      const log = file ?? findLog(observation.home ?? "", place.conversation);
      if (!turn || !log) throw pane.noLogFailure(observation);
      this.#warnOfLimits(turn);
      return { is: "answered", answer: answerFrom(turn, log, offset) };
    } catch (error) {
      const problem = problemOf(error);
      if (problem.cause === "turn-failed") return { is: "failed", failure: problem.failure };
      if (problem.cause === "turn-running" && !wait) return { is: "running" };
      if (problem.cause === "not-delivered" && problem.why !== "stopped") return { is: "lost" };
      throw error;
    }
  }

  async proofFiles(round: string, root: string, owned: string[]): Promise<ProofFolder> {
    return collectProofFolder(scratchFolder(root), round, root, owned);
  }

  async history({ wait }: { wait: boolean }): Promise<History | undefined> {
    const observation = await this.#findPaneIfAny();
    const file = observation && pane.currentLog(observation);
    if (!observation || !file) return undefined;
    const isBusy = pane.holdsTurn(pane.occupancy(observation));
    if (wait && isBusy) await pane.waitForTurn(this.context, observation, this.#deadline).catch(() => undefined);
    const exchanges = Iterator.from(turnsBackwards(file)).map((turn) => {
      const { id, messages, state } = turn;
      const answer = pane.failureOfTurn(turn) ? undefined : bareAnswerOf(turn);
      return { id, message: messages[0] ?? "", isRunning: state === "running" && isBusy, answer };
    });
    return { place: placeOf(observation, ""), exchanges };
  }

  #warnOfLimits({ limits = [] }: Turn): void {
    const [fullest] = limits.toSorted((a, b) => b.usedPercent - a.usedPercent);
    if (!fullest || fullest.usedPercent <= 50) return;
    const window = fullest.windowMinutes ? `${Math.round(fullest.windowMinutes / 60)}-hour ` : "";
    this.context.report.info(`Codex has used ${Math.round(fullest.usedPercent)}% of its ${window}usage limit.`);
  }

  /**
   * Decides which conversation the pane must switch to, if any. The call's `--fresh` or `--resume` takes precedence
   * over the work's earlier conversation.
   */
  #switchFor(conversation: ConversationChoice, found: pane.Observation | undefined, hasWaited: boolean): Switch {
    const { root, fresh, resume, sandbox } = this.#launch;
    if (conversation.is === "new") return { fresh: true, resume: undefined };
    // After a wait, keep the conversation. The caller looks again, and may find that the turn was about the same work.
    if (fresh || resume || hasWaited) return {};
    const { earlier } = conversation;
    const isThere = found && earlier && (pane.currentThread(found) ?? "").startsWith(earlier.conversation);
    if (isThere || (found && pane.isEmptyConversation(found))) return {};
    return (sandbox !== "config" && resumable(earlier, root)) || { fresh: found !== undefined };
  }

  /** Makes sure that the pane runs the chosen conversation. Starts a new one if the earlier one cannot be resumed. */
  async #ensure(change: Switch, found: pane.Observation | undefined): ReturnType<typeof pane.ensureWithLog> {
    const { context } = this;
    const launch = this.#launch;
    return pane
      .ensureWithLog(context, { ...launch, ...change }, this.#deadline.ms, found)
      .catch(async (error: unknown) => {
        if (!change.resume || !hasCause(error, "launch-failed")) throw error;
        const now = await pane.findPane(context, launch.root);
        return pane.ensureWithLog(context, { ...launch, fresh: true }, this.#deadline.ms, now);
      });
  }

  /**
   * Finds the checkout's pane, or returns undefined if tmux is not installed, because the ledger can be read without
   * tmux. Other errors are thrown: a tmux that is installed but cannot be queried may still be running the turn.
   */
  async #findPaneIfAny(root = this.#launch.root): Promise<pane.Observation | undefined> {
    return pane.findPane(this.context, root).catch((error: unknown) => {
      if (!hasCause(error, "missing-program")) throw error;
      return undefined;
    });
  }
}

function messageOf({ text, native, images }: Prompt, skills: Set<string>): Message {
  return { text: withoutSkillMentions(toMessage(text).text, skills), kind: native ? "review" : "text", images };
}

function placeOf(observation: pane.Observation, hash: string): AnswerLocation {
  const file = pane.currentLog(observation);
  const details = { home: observation.home ?? "", file, offset: (file && sizeOf(file)) || 0, hash };
  return { reviewer: "codex", conversation: observation.thread ?? "", pane: pane.refOf(observation), details };
}

/**
 * Returns the switch that resumes an earlier conversation, if it can be resumed. A conversation that began in another
 * folder is not resumed, because Codex would ask which of the two folders to work in.
 */
function resumable(earlier: AnswerLocation | undefined, root: string): Switch | undefined {
  if (earlier?.reviewer !== "codex" || earlier.conversation === "" || earlier.pane?.repo !== root) return undefined;
  const { home } = v.parse(DetailsSchema, earlier.details);
  const file = findLog(home, earlier.conversation);
  return file ? { resume: threadOf(file), home } : undefined;
}

/** Works out a turn's outcome from the log alone, without looking at the pane. */
function loggedOutcome({ conversation, details }: AnswerLocation): TurnOutcome {
  const { home, ...message } = v.parse(DetailsSchema, details);
  const { file, turn } = pane.followMessage({ ...message, kind: "text", thread: conversation })({ home });
  if (!file || !turn) return { is: "lost" };
  if (turn.state === "running") return { is: "running" };
  const failure = pane.failureOfTurn(turn);
  return failure ? { is: "failed", failure } : { is: "answered", answer: answerFrom(turn, file, message.offset) };
}

function answerFrom(turn: Turn, file: string, offset: number): Answer {
  const answer = bareAnswerOf(turn);
  if (turn.native) return { ...answer, ...nativeDetailsOf(turn, file) };
  const { said = [], gotPrompt = false, received = [] } = receptionOf(file, offset, turn.id) ?? {};
  return { ...answer, gotPrompt, received, before: saidApartFrom(answer.text, said) };
}

/** Builds a turn's answer without any information about what the model received. */
function bareAnswerOf(turn: Turn): Answer {
  const { id, model, native } = turn;
  const text = answerOf(turn) ?? "";
  return { id, text, native: native?.result, before: [], gotPrompt: false, model, tokens: tokensOf(turn) };
}

/**
 * Reads the details of a built-in review from the log of the separate thread in which it ran. Codex passes on only the
 * JSON in that thread's last message, so the text around the JSON is recovered here.
 */
function nativeDetailsOf(turn: Turn, file: string): Partial<Answer> {
  for (const log of logsBegunWith(file, turn.id)) {
    const tail = new LogTail(log, 0);
    tail.readOn();
    const inner = tail.turns.find(({ id }) => id === turn.id);
    const reception = inner && receptionOf(log, 0, turn.id);
    if (!reception) continue;
    const { said, gotPrompt, received } = reception;
    const aroundJson = said.at(-1)?.replace(/(```\w*\s*)?\{.*\}(\s*```)?/s, "") ?? "";
    const before = saidApartFrom(answerOf(turn) ?? "", [...said.slice(0, -1), aroundJson]);
    return { before, gotPrompt, received, model: inner.model, tokens: tokensOf(inner) };
  }
  return {};
}
