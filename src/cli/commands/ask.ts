import { toMessage } from "../../codex/input.ts";
import { findCheckout } from "../../git/checkout.ts";
import { ask, locate, type Reply, refuseReviewer, replyOf } from "../../pane/index.ts";
import { inScenario, SCENARIOS } from "../../review/scenarios.ts";
import { command, type Result, usageError } from "../command.ts";
import { FILE, IMAGE, imagesFrom, LAUNCH, launchFrom, REVIEWER, textFrom, timeoutMsFrom, WAITING } from "../flags.ts";

export default command({
  description: "Ask the reviewer a question, and print the answer",
  operands: { usage: "<message…>", takes: "text" },
  flags: {
    scenario: { type: "enum", valueHint: "NAME", options: SCENARIOS, description: "Wrap the message in a brief" },
    ...FILE,
    ...IMAGE,
    ...REVIEWER,
    ...LAUNCH,
    ...WAITING,
  },
  examples: [
    'ask "Is the lock in src/queue.ts still needed?"',
    'ask --scenario diagnose "The upload test fails once in ten runs"',
    "ask --file question.md --image layout.png --json",
  ],
  waits: true,
  async run(call) {
    const { flags, words, context, isRepeat } = call;
    if (/^%\d+$/.test(words[0] ?? ""))
      throw usageError(`ask takes no pane (${words[0]}); it uses that of --repo or of the current folder`);
    const timeoutMs = timeoutMsFrom(flags);
    const message = {
      ...toMessage(inScenario(flags.scenario, await textFrom(words, flags.file))),
      images: await imagesFrom(flags),
    };
    const settings = launchFrom(flags);
    const done = (reply: Reply, source: string): Result => ({
      text: reply.reply ?? "",
      json: { ...reply, outcome: "DONE", source, dialog: null },
    });

    if ((flags.reviewer ?? call.defaultReviewer) === "claude") {
      refuseReviewer();
      const [{ claudeReviewer }, { root }] = await Promise.all([import("../loops.ts"), findCheckout(flags.repo)]);
      return done(await claudeReviewer(call, { ...settings, root }, timeoutMs).ask(message), "log");
    }
    const { checkout, found } = await locate(context, flags.repo);
    const finished = await ask(
      context,
      { launch: { ...settings, root: checkout.root }, message, timeoutMs, isRepeat },
      found,
    );
    return done(replyOf(finished), finished.source);
  },
});
