import type { Check } from "../../base/check.ts";
import { indent } from "../../base/text.ts";
import { DEFAULT_REVIEWER } from "../../reviewer/registry.ts";
import { doctor } from "../../setup/doctor.ts";
import { command } from "../command.ts";
import { launchFrom, REPO, REVIEWER } from "../flags.ts";
import { wordProblem } from "../wording/problems.ts";
import type { Voice } from "../wording/voice.ts";

interface WordedCheck extends Pick<Check, "name" | "status"> {
  detail: string;
  cure?: string;
}

export default command({
  description: "Check the installation, try a launch, and say how to fix each failure",
  flags: { ...REVIEWER, ...REPO },
  examples: ["doctor", "doctor --reviewer claude --json"],
  async run({ flags: { repo, reviewer = DEFAULT_REVIEWER }, context, voice }) {
    const checks = (await doctor(context, { repo, reviewer, launch: launchFrom({}) })).map((check) =>
      wordCheck(check, voice),
    );
    const names = checks.filter(({ status }) => status === "fail").map(({ name }) => name);
    return {
      text: checks.map(describeCheck).join("\n"),
      json: { checks },
      problem: names.length > 0 ? { cause: "checks-failed", names } : undefined,
    };
  },
});

function wordCheck(check: Check, voice: Voice): WordedCheck {
  const { name, status } = check;
  if ("detail" in check)
    return {
      name,
      status,
      detail: check.detail,
      cure: Array.isArray(check.cure) ? voice.call(...check.cure) : check.cure,
    };
  const { message, quote, next } = wordProblem(check.problem, voice);
  return { name, status, detail: [message, quote].filter(Boolean).join("\n"), cure: next };
}

function describeCheck({ name, status, detail, cure }: WordedCheck): string {
  const [first, ...rest] = detail.split("\n");
  const more = [...rest, ...(cure ? [`Cure: ${cure}`] : [])].map((line) => `\n   ${indent(line)}`);
  return `${status.padEnd(4)} ${name}: ${first}${more.join("")}`;
}
