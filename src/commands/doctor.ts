import { Failure } from "../base/failure.ts";
import { describeChecks, doctor } from "../claude/doctor.ts";
import { command } from "./command.ts";
import { REPO } from "./flags.ts";

export default command({
  description: "Check tmux, Codex, git and the skill, with a cure for each failure",
  flags: REPO,
  examples: ["doctor", "doctor --json"],
  async run(flags) {
    const checks = await doctor(flags.repo);
    const text = describeChecks(checks);
    const failed = checks.filter(({ status }) => status === "fail").map(({ name }) => name);
    if (failed.length > 0) throw new Failure("environment", `Failed: ${failed.join(", ")}.`).with({ checks }, text);
    return { text, json: { checks } };
  },
});
