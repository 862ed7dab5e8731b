import { Deadline } from "../base/time.ts";
import { ensure, STARTUP_SECONDS } from "../pane/ensure.ts";
import { locate } from "../pane/find.ts";
import { command } from "./command.ts";
import { LAUNCH, launchFrom, secondsFrom, WAITING } from "./flags.ts";

export default command({
  description: "Find or launch the checkout's Codex pane, and print its id",
  flags: { ...LAUNCH, ...WAITING, timeout: { ...WAITING.timeout, default: String(STARTUP_SECONDS) } },
  examples: ["ensure", "ensure --repo ../api --effort xhigh", "ensure --fresh"],
  async run(flags) {
    const deadline = new Deadline(secondsFrom(flags));
    const launch = launchFrom(flags);
    const { checkout, view: found } = await locate(flags.repo);
    const { view, launched } = await ensure({ ...launch, root: checkout.root }, deadline, found);
    return { text: view.pane.id, json: { pane: view.pane.id, launched } };
  },
  onFailure(failure) {
    if (failure.code === "needs-input") failure.text = String(failure.facts.pane);
  },
});
