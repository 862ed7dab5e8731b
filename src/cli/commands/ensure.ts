import { Deadline } from "../../base/time.ts";
import { STARTUP_MS } from "../../base/timings.ts";
import { ensure, locate } from "../../pane/index.ts";
import { command } from "../command.ts";
import { LAUNCH, launchFrom, timeoutMsFrom, WAITING } from "../flags.ts";

export default command({
  description: "Find or launch the checkout's Codex pane, and print its id",
  flags: { ...LAUNCH, ...WAITING, timeout: { ...WAITING.timeout, default: String(STARTUP_MS / 1000) } },
  examples: ["ensure", "ensure --repo ../api --effort xhigh", "ensure --fresh"],
  async run({ flags, context }) {
    const deadline = new Deadline(context.clock, timeoutMsFrom(flags));
    const settings = launchFrom(flags);
    const { checkout, found } = await locate(context, flags.repo);
    const { observation, launched } = await ensure(context, { ...settings, root: checkout.root }, deadline, found);
    return { text: observation.pane.id, json: { pane: observation.pane.id, launched } };
  },
  onProblem: (problem) => (problem.cause === "dialog" ? { text: problem.pane.id } : undefined),
});
