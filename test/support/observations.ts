// Made-up observations, for the tables that pin the pane's decisions.
import { digest } from "../../src/base/text.ts";

export const IDLE = { state: "idle", draft: "" };
export const WORKING = { state: "working", status: "Working", draft: "" };
export const dialog = (overrides) => ({
  state: "needs-input",
  dialog: { text: "?", options: [] },
  midTurn: false,
  doubtful: false,
  ...overrides,
});
export const ANSWER = { kind: "answer", to: "› hello" };
export const ERROR = { kind: "error", message: "unexpected status 401" };

export const COMPLETED = { state: "completed", messages: ["hello"], said: [], lastMessage: "an answer" };
export const RUNNING = { ...COMPLETED, state: "running" };
export const LAUNCH = { at: 1, repo: "/r", sandbox: "read-only", effort: "high", chosen: {} };

/** An idle pane with no log, into which we sent "hello" `age` ms ago, and which has been still for `still` ms. */
export function observation({
  age = 60_000,
  still = 5000,
  captures = 9,
  moved = true,
  sent = {},
  givenUp = false,
  ...rest
} = {}) {
  const baseline = moved ? "before" : digest("0 ");
  const tag = {
    pid: 7,
    kind: "text",
    hash: digest("hello"),
    sketch: digest("hello"),
    opening: "hello",
    baseline,
    ...sent,
  };
  const tags = { baseline: sent ? baseline : "", given_up: givenUp ? baseline : "" };
  return {
    pane: { id: "%1", pid: 7, scrolled: 0, cursor: { x: 2, shown: true }, tags },
    activity: IDLE,
    ending: ANSWER,
    transcript: [],
    text: "",
    origin: { by: "us", launch: LAUNCH },
    stage: "",
    sent: sent ? tag : undefined,
    logged: {},
    still: { captures, ms: still },
    ageMs: sent ? age : Number.POSITIVE_INFINITY,
    ...rest,
  };
}
