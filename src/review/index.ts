// The public interface of the review layer. The rest of the program imports only from this file.
export type { ReviewRequest } from "./change/choose.ts";
export { noteFirstSight } from "./commands/catch-up.ts";
export { collectAnswers, findings, findingsNamed } from "./commands/findings.ts";
export {
  type Gate,
  type GateRequest,
  gateView,
  judgeGate,
  workspaceToJudge,
} from "./commands/gate.ts";
export { proofPatch } from "./commands/proof-patch.ts";
export { judgePush, type PushedRef } from "./commands/push.ts";
export { passByReceipt } from "./commands/receipt.ts";
export { type Alert, type LoopStory, type Story, storyOf } from "./commands/report.ts";
export { review } from "./commands/review.ts";
export { type Findings, type FindingView, type LoopView, NO_LOOP } from "./commands/view.ts";
export type { Claim } from "./core/decide.ts";
export { locationOf, SEVERITIES, type Severity } from "./core/finding.ts";
export type { Hunk } from "./core/reading.ts";
export { withReceipt } from "./core/receipt.ts";
export { blocks, isClean, isUnresolved } from "./core/standing.ts";
export { changesSince } from "./exchange/reading.ts";
export type { Workspace } from "./scope/workspace.ts";
export type { ReviewServices } from "./services.ts";
export { note } from "./write.ts";
