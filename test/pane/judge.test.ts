import { expect, test } from "bun:test";
import { judge } from "../../src/pane/judge.ts";

const IDLE = { state: "idle", draft: "" };
const view = (doubtful) => ({ state: "needs-input", dialog: { text: "", options: [] }, doubtful });
const COMPLETED = { state: "completed", messages: ["m"], said: [], lastMessage: "an answer" };
const RUNNING = { ...COMPLETED, state: "running" };

function outcome(activity, turn, captures, ms) {
  const pane = { id: "%1", socket: "s", tags: { baseline: "b" } };
  const judgement = judge({
    view: { activity, pane, ending: { kind: "answer" } },
    turn,
    gone: false,
    still: { length: captures, ms },
  });
  return judgement?.code ?? judgement;
}

test("DONE takes the log's end, the composer, and three identical captures", () => {
  expect(outcome(IDLE, COMPLETED, 3, 20)).toBe("done");
  expect(outcome(IDLE, COMPLETED, 2, 5000)).toBeUndefined();
  expect(outcome({ state: "working" }, COMPLETED, 9, 5000)).toBeUndefined();
  expect(outcome(IDLE, RUNNING, 9, 5000)).toBeUndefined();
  expect(outcome(IDLE, RUNNING, 9, 60_000)).toBe("no-log");
});

test("without a log, the captures must span seconds", () => {
  expect([outcome(IDLE, undefined, 9, 500), outcome(IDLE, undefined, 3, 2000)]).toEqual([undefined, "done"]);
});

test("a slow redraw in a running turn is no dialog", () => {
  expect(outcome(view(true), RUNNING, 9, 5000)).toBeUndefined();
  expect(outcome(view(true), RUNNING, 9, 60_000)).toBe("needs-input");
  expect(outcome(view(false), RUNNING, 3, 20)).toBe("needs-input");
});

test("a logged failure outranks the dialog that follows it", () => {
  expect(outcome(view(false), { ...COMPLETED, error: { message: "", name: "usage_limit_exceeded" } }, 3, 20)).toBe(
    "usage-limit",
  );
});
