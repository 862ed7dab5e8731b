import type { Command } from "../command.ts";

type Loader = () => Promise<{ default: Command }>;

/** The commands, grouped as `--help` lists them. Each is imported on demand, so a call loads only its own code. */
export const GROUPS: Record<string, Record<string, Loader>> = {
  "The usual path": {
    review: () => import("./review.ts"),
    findings: () => import("./findings.ts"),
    gate: () => import("./gate.ts"),
    report: () => import("./report.ts"),
  },
  "Questions and tasks": {
    ask: () => import("./ask.ts"),
    delegate: () => import("./delegate.ts"),
  },
  "The five plain commands": {
    ensure: () => import("./ensure.ts"),
    send: () => import("./send.ts"),
    wait: () => import("./wait.ts"),
    capture: () => import("./capture.ts"),
    cleanup: () => import("./cleanup.ts"),
  },
  "Looking and steering": {
    status: () => import("./status.ts"),
    reply: () => import("./reply.ts"),
    log: () => import("./log.ts"),
    interrupt: () => import("./interrupt.ts"),
    answer: () => import("./answer.ts"),
  },
  "Setting up": {
    install: () => import("./install.ts"),
    uninstall: () => import("./uninstall.ts"),
    doctor: () => import("./doctor.ts"),
    hook: () => import("./hook.ts"),
    mcp: () => import("../../mcp/command.ts"),
  },
};

/** All commands, including the hidden ones that only our launch scripts, the reviewer and proofs call. */
export const COMMANDS: Map<string, Loader> = new Map([
  ...Object.values(GROUPS).flatMap((group) => Object.entries(group)),
  ["start-codex", () => import("./start-codex.ts")],
  ["start-claude", () => import("./start-claude.ts")],
  ["in-copy", () => import("./in-copy.ts")],
]);
