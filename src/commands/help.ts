import type { ArgDef } from "citty";
import type { Command } from "./command.ts";
import { COMMANDS } from "./index.ts";

export function commandHelp(name: string, { description, operands, flags, examples }: Command): string {
  return [
    `${description}.`,
    `Usage: ${["codex-pane", name, operands, "[flags]"].filter(Boolean).join(" ")}`,
    `Flags:\n${columns(Object.entries(flags).map(describeFlag))}`,
    `Examples:\n${examples.map((example) => `  codex-pane ${example}`).join("\n")}`,
  ].join("\n\n");
}

export async function overview(): Promise<string> {
  const rows = [...COMMANDS].map(async ([name, load]) => [name, (await load()).default.description]);
  return `Use OpenAI Codex as a reviewer, in a persistent tmux pane.

Usage: codex-pane <command> [flags]

Commands:
${columns(await Promise.all(rows))}

Examples:
  codex-pane review --intent "Retry failed uploads"
  codex-pane ask "Is the lock in src/queue.ts still needed?"
  codex-pane review --help

Exit codes: 0 success, 1 error, 2 NEEDS_INPUT, 3 TIMEOUT, 4 FAILED, 5 busy, 6 --fail-on tripped.
--version prints the version. CODEX_PANE_DEBUG=1 shows every tmux call.`;
}

function describeFlag([name, flag]: [string, ArgDef]): string[] {
  const choices = flag.type === "enum" ? `: ${flag.options?.join(", ")}` : "";
  const fallback = flag.default === undefined ? "" : ` (default ${flag.default})`;
  return [`--${name} ${flag.valueHint ?? ""}`, `${flag.description}${choices}${fallback}`];
}

function columns(rows: string[][]): string {
  const width = Math.max(...rows.map(([left = ""]) => left.length));
  return rows.map(([left = "", right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
