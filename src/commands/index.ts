import type { Command } from "./command.ts";

/** Loaded on demand, so that a call pays only for its own command. */
export const COMMANDS = new Map<string, () => Promise<{ default: Command }>>([
  ["review", () => import("./review.ts")],
  ["findings", () => import("./findings.ts")],
  ["ask", () => import("./ask.ts")],
  ["delegate", () => import("./delegate.ts")],
  ["ensure", () => import("./ensure.ts")],
  ["send", () => import("./send.ts")],
  ["wait", () => import("./wait.ts")],
  ["reply", () => import("./reply.ts")],
  ["capture", () => import("./capture.ts")],
  ["status", () => import("./status.ts")],
  ["interrupt", () => import("./interrupt.ts")],
  ["answer", () => import("./answer.ts")],
  ["log", () => import("./log.ts")],
  ["cleanup", () => import("./cleanup.ts")],
  ["install", () => import("./install.ts")],
  ["uninstall", () => import("./uninstall.ts")],
  ["doctor", () => import("./doctor.ts")],
  ["hook", () => import("./hook.ts")],
]);
