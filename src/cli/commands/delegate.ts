import { shellLine } from "../../base/shell.ts";
import { type Delegated, delegate } from "../../delegate/delegate.ts";
import { command } from "../command.ts";
import { FILE, launchFrom, MODEL, REPO, textFrom, timeoutMsFrom, WAITING } from "../flags.ts";
import { type Voice, withComment } from "../wording/voice.ts";

export default command({
  description: "Have Codex carry out a task in a worktree of its own, and hand back a patch",
  operands: { usage: "<task…>", takes: "text" },
  flags: {
    context: { type: "string", takes: "text", valueHint: "TEXT", description: "What Codex needs to know" },
    constraints: { type: "string", takes: "text", valueHint: "TEXT", description: "What Codex must and must not do" },
    continue: {
      type: "string",
      takes: "path",
      valueHint: "WORKTREE",
      description: "Continue in this worktree or pane; with no task, collect the patch again",
    },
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
  waits: true,
  async run({ flags, words, context, voice }) {
    const onlyCollects = flags.continue && words.length === 0 && !flags.file;
    const delegated = await delegate(context, {
      task: onlyCollects ? undefined : await textFrom(words, flags.file),
      background: flags.context,
      constraints: flags.constraints,
      repo: flags.repo,
      continues: flags.continue,
      launch: launchFrom({ model: flags.model, effort: flags.effort, sandbox: "workspace-write" }),
      timeoutMs: timeoutMsFrom(flags),
    });
    const { source, problem, ...json } = delegated;
    const goOn = voice.call("delegate", "--continue", json.worktree);
    const next = (usual = "fix the cause"): string => {
      if (problem?.cause === "turn-running") return goOn;
      const hasExited =
        problem?.cause === "exited" || (problem?.cause === "turn-failed" && problem.failure.code === "exited");
      return hasExited ? `${goOn} TASK` : `${usual}\nTo go on: ${goOn} [TASK]`;
    };
    return { text: describe(delegated, voice), json, problem, next };
  },
});

/**
 * Describes the result of a delegation. The suggested commands name the worktree rather than the pane, because tmux may
 * reuse a pane's id after a restart.
 */
function describe({ reply, diffstat, patch, worktree, pane, source }: Delegated, { call }: Voice): string {
  const cleanup = call("cleanup", "--repo", worktree);
  const apply = withComment(shellLine(["git", "-C", source, "apply", patch]), "once you have reviewed it");
  return [
    ...(reply ? [reply, ""] : []),
    diffstat || "No file was changed.",
    `Patch: ${patch}`,
    `Worktree: ${worktree}${pane ? ` (pane ${pane})` : ""}`,
    ...(reply ? [diffstat ? `Next: ${apply}\nThen: ${cleanup}` : `Next: ${cleanup}`] : []),
  ].join("\n");
}
