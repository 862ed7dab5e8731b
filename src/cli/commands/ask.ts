import { toMessage } from "../../codex/input.ts";
import { command, usageError } from "../command.ts";
import {
  FILE,
  IMAGE,
  imagesFrom,
  LAUNCH,
  launchFrom,
  REVIEWER,
  reviewerFor,
  textFrom,
  timeoutMsFrom,
  WAITING,
} from "../flags.ts";
import { offerOtherReviewer } from "../other-reviewer.ts";
import { inScenario, SCENARIOS } from "../scenarios/index.ts";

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
      throw usageError(`ask takes no pane (${words[0]}); it uses the pane of --repo or of the current folder`);
    const timeoutMs = timeoutMsFrom(flags);
    const message = {
      ...toMessage(inScenario(flags.scenario, await textFrom(words, flags.file))),
      images: await imagesFrom(flags),
    };
    const launch = launchFrom(flags);
    const reviewer = await reviewerFor(flags.reviewer ?? call.defaultReviewer, launch);
    const { source, ...reply } = await reviewer.ask(context, {
      repo: flags.repo,
      launch,
      message,
      timeoutMs,
      isRepeat,
    });
    return { text: reply.reply ?? "", json: { ...reply, outcome: "DONE", source, dialog: null } };
  },
  onProblem: (problem, { flags, voice }) => offerOtherReviewer(problem, flags, voice),
});
