import { delegate } from "../delegate/delegate.ts";
import { command } from "./command.ts";
import { addOutcome, FILE, launchFrom, MODEL, REPO, secondsFrom, textFrom, WAITING } from "./flags.ts";

export default command({
  description: "Have Codex carry out a task in a worktree of its own, and hand back a patch",
  operands: "<task…>",
  flags: {
    context: { type: "string", valueHint: "TEXT", description: "What Codex needs to know" },
    constraints: { type: "string", valueHint: "TEXT", description: "What it must and must not do" },
    continue: { type: "string", valueHint: "PANE", description: "Follow up; with no task, collect the patch again" },
    ...FILE,
    ...REPO,
    ...MODEL,
    ...WAITING,
  },
  examples: [
    'delegate "Add tests for src/queue.ts" --constraints "No new dependencies"',
    'delegate --continue %14 "Cover the empty queue too"',
    "delegate --continue %14",
  ],
  async run(flags, { words }) {
    const onlyCollects = flags.continue && words.length === 0 && !flags.file;
    return delegate({
      task: onlyCollects ? undefined : await textFrom(words, flags.file),
      context: flags.context,
      constraints: flags.constraints,
      repo: flags.repo,
      continues: flags.continue,
      launch: launchFrom({ model: flags.model, effort: flags.effort, sandbox: "workspace-write" }),
      seconds: secondsFrom(flags),
    });
  },
  onFailure: addOutcome,
});
