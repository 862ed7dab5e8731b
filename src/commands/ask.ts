import { Failure } from "../base/failure.ts";
import { toMessage } from "../codex/input.ts";
import { ask } from "../pane/ask.ts";
import { locate } from "../pane/find.ts";
import { replyOf } from "../pane/reply.ts";
import { inScenario, SCENARIOS } from "../review/scenarios.ts";
import { command } from "./command.ts";
import { addOutcome, FILE, LAUNCH, launchFrom, secondsFrom, textFrom, WAITING } from "./flags.ts";

export default command({
  description: "Send a message and print the answer: ensure, send, wait and reply in one call",
  operands: "<message…>",
  flags: {
    scenario: { type: "enum", valueHint: "NAME", options: SCENARIOS, description: "Wrap the message in a brief" },
    ...FILE,
    ...LAUNCH,
    ...WAITING,
  },
  examples: [
    'ask "Is the lock in src/queue.ts still needed?"',
    'ask --scenario diagnose "The upload test fails once in ten runs"',
    "ask --file question.md --json",
  ],
  async run(flags, { words }) {
    if (/^%\d+$/.test(words[0] ?? "")) {
      throw new Failure("usage", `ask takes no pane (${words[0]}); it uses that of --repo or of the current folder`);
    }
    const seconds = secondsFrom(flags);
    const message = toMessage(inScenario(flags.scenario, await textFrom(words, flags.file)));
    const launch = launchFrom(flags);
    const { checkout, view } = await locate(flags.repo);
    const finished = await ask({ ...launch, root: checkout.root }, message, seconds, view);
    const reply = replyOf(finished);
    return { text: reply.reply ?? "", json: { ...reply, outcome: "DONE", source: finished.source, dialog: null } };
  },
  onFailure: addOutcome,
});
