import type { Command, Flag } from "./command.ts";
import { GROUPS } from "./commands/index.ts";

export function commandHelp(name: string, command: Command): string {
  const { description, operands, examples } = command;
  return [
    `${description}.`,
    `Usage: ${["codex-pane", name, operands?.usage, "[flags]"].filter(Boolean).join(" ")}`,
    ...flagSections(command),
    `Examples:\n${examples.map((example) => `  codex-pane ${example}`).join("\n")}`,
  ].join("\n\n");
}

export async function overview(): Promise<string> {
  const groups = Object.entries(GROUPS).map(async ([title, commands]) => {
    const rows = Object.entries(commands).map(
      async ([name, load]) => `  ${name.padEnd(9)}  ${(await load()).default.description}`,
    );
    return [`${title}:`, ...(await Promise.all(rows))].join("\n");
  });
  return `Have another model review your change, and track which files it has reviewed.

Usage: codex-pane <command> [flags]

Commands:
${(await Promise.all(groups)).join("\n")}

Examples:
  codex-pane review --intent "Retry failed uploads"
  codex-pane review --fixed F1 --held "F2=It has one caller"
  codex-pane gate
  codex-pane review --help

Exit codes: 0 success, 1 error, 2 NEEDS_INPUT, 3 TIMEOUT, 4 FAILED, 5 busy, 6 the gate is shut or --fail-on tripped.
--version prints the version. CODEX_PANE_DEBUG=1 shows every tmux call.`;
}

function flagSections({ flags, flagGroups }: Command): string[] {
  const grouped = Object.values(flagGroups ?? {}).flat();
  const rest = Object.keys(flags).filter((name) => !grouped.includes(name));
  return Object.entries({ ...flagGroups, [flagGroups ? "Other flags" : "Flags"]: rest }).map(([title, names]) => {
    const rows = names.flatMap((name) => (flags[name] ? [describeFlag([name, flags[name]])] : []));
    return `${title}:\n${columns(rows)}`;
  });
}

function describeFlag([name, flag]: [string, Flag]): string[] {
  const choices = flag.type === "enum" ? `: ${flag.options?.join(", ")}` : "";
  const fallback = flag.default === undefined ? "" : ` (default ${flag.default})`;
  return [
    `--${name} ${flag.valueHint ?? ""}`,
    `${flag.description}${choices}${fallback}${flag.takes === "list" ? "; repeatable" : ""}`,
  ];
}

function columns(rows: string[][]): string {
  const width = Math.max(...rows.map(([left = ""]) => left.length));
  return rows.map(([left = "", right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
