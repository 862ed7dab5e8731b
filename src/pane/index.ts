// All that the rest of the program may use of a pane.
export { closePane, removeScratch } from "./lifecycle/close.ts";
export { ensure } from "./lifecycle/ensure.ts";
export type { LaunchRequest } from "./lifecycle/launch.ts";
export { refresh } from "./lifecycle/restart.ts";
export { closeStrandedPanes, TRIAL_SUFFIX } from "./lifecycle/sweep.ts";
export { currentLog, currentThread, isEmptyConversation, resumableThread } from "./observe/conversation.ts";
export {
  findAnyPane,
  findCodexPane,
  findPane,
  locate,
  refuseReviewer,
  requirePane,
  type Target,
} from "./observe/find.ts";
export { followMessage } from "./observe/follower.ts";
export { type Observation, refOf } from "./observe/observation.ts";
export { holdsTurn, occupancy } from "./observe/occupancy.ts";
export { busyFailure, noLogFailure } from "./observe/problems.ts";
export { NO_PANE, type PaneStatus, statusOf, statusOfAll } from "./observe/status.ts";
export { launchOf } from "./observe/tags.ts";
export { failureOfTurn } from "./observe/turn-state.ts";
export { answer } from "./turn/answer.ts";
export { ask, ensureWithLog, finishTurn } from "./turn/ask.ts";
export { interrupt } from "./turn/interrupt.ts";
export { whenFree } from "./turn/queue.ts";
export { type Reply, replyOf, requireLog } from "./turn/reply.ts";
export { send } from "./turn/send.ts";
export { type Exchange, exchangesOf } from "./turn/transcript.ts";
export { waitForTurn } from "./turn/wait.ts";
