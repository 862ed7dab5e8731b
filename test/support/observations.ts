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

/** An idle pane with no log, into which we sent "hello" `age` ms ago, and which has been still for `still` ms. */
export function observation({
  activity = IDLE,
  ending = ANSWER,
  age = 60_000,
  still = 5000,
  moved = true,
  sent = {},
  ...rest
} = {}) {
  const unmoved = digest("0 ");
  const tag = {
    at: Date.now() - age,
    pid: 7,
    kind: "text",
    hash: digest("hello"),
    sketch: digest("hello"),
    opening: "hello",
    baseline: moved ? "before" : unmoved,
    offset: 0,
  };
  return {
    pane: { id: "%1", pid: 7, scrolled: 0, socket: "s", tags: { baseline: sent ? tag.baseline : "" } },
    activity,
    ending,
    transcript: [],
    text: "",
    sent: sent ? { ...tag, ...sent } : undefined,
    still: { length: 9, ms: still },
    ...rest,
  };
}
