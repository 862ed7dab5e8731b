import { fill } from "../../base/text.ts";
import challenge from "./challenge.md" with { type: "text" };
import consult from "./consult.md" with { type: "text" };
import diagnose from "./diagnose.md" with { type: "text" };
import plan from "./plan.md" with { type: "text" };
import rules from "./rules.md" with { type: "text" };

const BRIEFS: Record<string, string> = { challenge, diagnose, plan, consult };

export const SCENARIOS: string[] = Object.keys(BRIEFS);

export function inScenario(name: string | undefined, message: string): string {
  const brief = name && BRIEFS[name];
  return brief ? fill(brief, { message: message.trim(), rules: rules.trim() }) : message;
}
