import type { Command } from "../command.ts";

type Loader = () => Promise<{ default: Command }>;

/** As `--help` lists them. Each is loaded on demand, so that a call pays only for its own. */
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

/** With those that only our own launch, the reviewer and proofs call. */
export const COMMANDS: Map<string, Loader> = new Map([
  ...Object.values(GROUPS).flatMap((group) => Object.entries(group)),
  ["start-codex", () => import("./start-codex.ts")],
  ["start-claude", () => import("./start-claude.ts")],
  ["in-copy", () => import("./in-copy.ts")],
]);
