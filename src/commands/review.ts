import { locate } from "../pane/find.ts";
import { deliver } from "../review/report.ts";
import { type ReviewRequest, review } from "../review/round.ts";
import { command } from "./command.ts";
import { addOutcome, atMostOne, FAIL_ON, failOnFrom, LAUNCH, launchFrom, secondsFrom, WAITING } from "./flags.ts";

export default command({
  description: "Run one round of the review loop, and print the verdict and the open findings",
  flags: {
    uncommitted: { type: "boolean", description: "Review the uncommitted changes, untracked files too" },
    base: { type: "string", valueHint: "REF", description: "Review the branch, and what is uncommitted, against REF" },
    commit: { type: "string", valueHint: "SHA", description: "Review one commit" },
    plan: { type: "string", valueHint: "FILE", description: "Challenge a plan's premises against the repository" },
    intent: { type: "string", valueHint: "TEXT", description: "What the change is meant to do" },
    focus: { type: "string", valueHint: "TEXT", description: "Where to look hardest" },
    "non-goals": { type: "string", valueHint: "TEXT", description: "What is left out on purpose" },
    fixed: { type: "string", valueHint: "ID[=NOTE]", description: "A finding that you have fixed; repeatable" },
    held: { type: "string", valueHint: "ID=REASON", description: "A finding that you dispute; repeatable" },
    new: { type: "boolean", description: "Close the open loop, and start another" },
    native: { type: "boolean", description: "Use Codex's built-in reviewer" },
    "dry-run": { type: "boolean", description: "Print the brief, and send nothing" },
    ...FAIL_ON,
    ...LAUNCH,
    ...WAITING,
  },
  examples: [
    'review --intent "Retry failed uploads" --non-goals "Resuming partial uploads"',
    'review --fixed F1 --held "F2=One caller, so no abstraction yet"',
    "review --base main --fail-on P1",
    "review --plan plan.md",
  ],
  async run(flags, { values: { fixed = [], held = [] } }) {
    atMostOne(flags, "uncommitted", "base", "commit", "plan");
    const [failOn, launch, seconds] = [failOnFrom(flags), launchFrom(flags), secondsFrom(flags)];
    const { checkout, view } = await locate(flags.repo);
    const request: ReviewRequest = {
      ...{ checkout, launch: { ...launch, root: checkout.root }, seconds },
      ...{ scope: flags, intent: flags.intent, focus: flags.focus, nonGoals: flags["non-goals"], fixed, held },
      ...{ isNew: flags.new === true, native: flags.native === true, dryRun: flags["dry-run"] === true },
    };
    const result = await review(request, view);
    if ("brief" in result) return { text: result.brief, json: result };
    const repeated = [...(flags.repo ? ["--repo", checkout.root] : []), ...(flags.native ? ["--native"] : [])];
    return deliver(result, repeated, failOn);
  },
  onFailure: addOutcome,
});
