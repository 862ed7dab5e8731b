// Describes a pane's state and its conversation.
import { indent } from "../../base/text.ts";
import type { Limit } from "../../codex/log/events.ts";
import type { Exchange, PaneStatus } from "../../pane/index.ts";
import { describeTime } from "./turn-problems.ts";

export function describeStatus({ pane, state, contextLeft, dialog, limits = [], ...rest }: PaneStatus): string {
  const details = Object.entries({ ...rest, context: contextLeft === null ? null : `${contextLeft}% left` });
  return [
    pane ? `${pane} ${state}` : state,
    ...details.filter(([, value]) => value !== null).map(([name, value]) => `  ${name}: ${value}`),
    ...limits.map(describeLimit),
    ...(dialog ? [dialog.text] : []),
  ].join("\n");
}

export function describeConversation(exchanges: Exchange[]): string {
  const sections = exchanges.map(({ message, reply, state, error, commands }, index) => {
    const outcome = reply ?? `*No answer: ${[state, error].filter(Boolean).join(": ")}*`;
    const ran = commands.length > 0 ? `### Commands\n\n${indent(indent(commands.join("\n")))}\n\n` : "";
    return `## Turn ${index + 1}\n\n### Message\n\n${message}\n\n${ran}### Codex\n\n${outcome}\n`;
  });
  return ["# Conversation with Codex\n", ...sections].join("\n");
}

function describeLimit({ usedPercent, windowMinutes, resetsAt }: Limit): string {
  const hours = (windowMinutes ?? 0) / 60;
  const window = hours >= 24 ? `${hours / 24}-day ` : `${hours}-hour `;
  return `  ${hours > 0 ? window : ""}limit: ${usedPercent}% used${resetsAt ? `, resets ${describeTime(resetsAt)}` : ""}`;
}
