import { expect, test } from "bun:test";
import { startupStep } from "../../src/pane/lifecycle/startup.ts";
import { holdsTurn, occupancy } from "../../src/pane/observe/occupancy.ts";
import { turnState } from "../../src/pane/observe/turn-state.ts";
import { deliveryStep } from "../../src/pane/turn/delivery.ts";
import { interruptStep } from "../../src/pane/turn/interrupt.ts";
import { COMPLETED, dialog, ERROR, LAUNCH, observation, RUNNING, WORKING } from "../support/observations.ts";

const REDRAWING = { sent: { offset: 6e6 }, logged: { silent: true }, age: 20_000 };
const LAGGING = { activity: WORKING, logged: { turn: { ...COMPLETED, durationMs: 30_000 } }, age: 33_000 };

const outcomeOf = (facts) => {
  const state = turnState(observation(facts));
  return state.failure?.code ?? state.is;
};

test.each([
  ["Codex works", { activity: WORKING }, true],
  ["a dialog holds up a turn", { activity: dialog({ midTurn: true }) }, true],
  ["a picker is open", { activity: dialog() }, false],
  ["nothing was sent", { sent: null }, false],
  ["an earlier process had our message", { age: 10, sent: { pid: 6 } }, false],
  ["an earlier process left its turn open", { sent: { pid: 6 }, logged: { turn: RUNNING } }, false],
  ["our message has just gone", { age: 10, moved: false }, true],
  ["our message never showed", { moved: false }, false],
  ["Codex may be drawing a long conversation, with our message unread", REDRAWING, true],
  ["it never read it", { ...REDRAWING, age: 61_000 }, false],
  ["an error has followed our message", { age: 2500, ending: ERROR }, false],
  ["an answer has stood for seconds", { age: 5000 }, false],
  ["a command has just gone", { age: 10, still: 0, sent: { kind: "command" } }, true],
  ["the log's turn is open, though the screen has long been idle", { logged: { turn: RUNNING }, still: 60_000 }, true],
])("when %s, whether the pane holds a turn is as pinned", (_, facts, expected) => {
  expect(holdsTurn(occupancy(observation(facts)))).toBe(expected);
});

test.each([
  ["with no log, an answer that has just shown", { age: 3000, still: 500 }, "unsure"],
  ["with no log, one that has stood still", { age: 3000, still: 2000 }, "free"],
  ["an end in the log", { logged: { turn: COMPLETED }, captures: 1, still: 0 }, "free"],
  ["an end in the log that the screen has yet to show", LAGGING, "unsure"],
  ["the same, long after the end", { ...LAGGING, age: 40_000 }, "busy"],
  ["the same, with a later turn in the log", { ...LAGGING, logged: { ...LAGGING.logged, overtaken: true } }, "busy"],
  ["the same, in another conversation", { ...LAGGING, thread: "other" }, "busy"],
  [
    "a draft that was seen once",
    { logged: { turn: COMPLETED }, activity: { state: "idle", draft: "x" }, captures: 1 },
    "unsure",
  ],
])("after %s, the pane is as pinned", (_, facts, expected) => {
  expect(occupancy(observation(facts)).is).toBe(expected);
});

test.each([
  ["an answer to our message", {}, "answered"],
  ["the same, not yet still", { still: 500 }, "settling"],
  ["an answer to another message", { ending: { kind: "answer", to: "› theirs" } }, "no-answer"],
  ["no mark of a turn", { ending: { kind: "unseen" } }, "no-answer"],
  ["our message alone", { ending: { kind: "nothing" } }, "no-answer"],
  ["an error", { ending: ERROR }, "auth"],
  ["no change, for a moment", { moved: false, age: 3000 }, "delivering"],
  ["no change, for long", { moved: false }, "lost"],
  ["our message back in the composer", { activity: { state: "idle", draft: "hello" } }, "interrupted"],
  ["a command's result", { sent: { kind: "command" }, ending: { kind: "nothing" } }, "answered"],
  ["a pane to which nothing was sent", { sent: null }, "none"],
])("by the screen alone, %s", (_, facts, expected) => {
  expect(outcomeOf(facts)).toBe(expected);
});

const LIMIT = { ...COMPLETED, error: { message: "", name: "usage_limit_exceeded" } };
test.each([
  ["an end, the composer and three identical captures", COMPLETED, { captures: 3, still: 20 }, "answered"],
  ["an end, and two captures", COMPLETED, { captures: 2 }, "settling"],
  ["an end, and a screen that still works", COMPLETED, { activity: WORKING }, "settling"],
  ["no end, and an idle screen", RUNNING, {}, "running"],
  ["no end, for long", RUNNING, { still: 60_000 }, "unended"],
  ["no end, for long, in a pane to which nothing was sent", RUNNING, { still: 60_000, sent: null }, "no-answer"],
  ["no end, and a turn that was given up", RUNNING, { givenUp: true }, "interrupted"],
  [
    "the same, while the next Codex starts",
    RUNNING,
    { givenUp: true, sent: { pid: 6 }, activity: { state: "starting" } },
    "interrupted",
  ],
  ["a slow redraw", RUNNING, { activity: dialog({ doubtful: true }) }, "running"],
  ["a view that has stood for long", RUNNING, { activity: dialog({ doubtful: true }), still: 60_000 }, "blocked"],
  ["a dialog", RUNNING, { activity: dialog(), still: 30 }, "blocked"],
  ["a failure, and the dialog that follows it", LIMIT, { activity: dialog() }, "usage-limit"],
  ["a second message", { ...COMPLETED, messages: ["hello", "mine"] }, {}, "interrupted"],
  ["no end, and a dead Codex", RUNNING, { activity: { state: "exited" } }, "exited"],
])("with the log, %s", (_, turn, facts, expected) => {
  expect(outcomeOf({ logged: { turn }, ...facts })).toBe(expected);
});

test("a doubtful view counts as a dialog after the same time for every decision", () => {
  for (const [still, isDialog] of [
    [2500, false],
    [3000, true],
  ]) {
    const seen = observation({ activity: dialog({ doubtful: true }), sent: null, still });
    const steps = [turnState(seen), occupancy(seen), startupStep(seen, REQUEST, {})];
    expect(steps.map(({ is }) => is === "blocked")).toEqual([isDialog, isDialog, isDialog]);
  }
});

const REQUEST = { sandbox: "read-only", chosen: {}, fresh: false };
const STARTING = { activity: { state: "starting" }, sent: null };
const TRUST = { text: "Trust this folder?", options: [{ number: 1, label: "Trust and continue", selected: true }] };
test.each([
  ["an idle pane", {}, {}, {}, "ready"],
  ["a working one", { activity: WORKING }, {}, {}, "ready"],
  ["a dead one", { activity: { state: "exited" } }, {}, {}, "relaunch"],
  ["one that died as it started", { activity: { state: "exited" } }, {}, { isNew: true }, "failed"],
  ["another model", {}, { chosen: { model: "other" } }, {}, "relaunch"],
  ["another model, in mid-turn", { activity: WORKING }, { chosen: { model: "other" } }, {}, "busy"],
  ["--fresh", {}, { fresh: true }, {}, "relaunch"],
  ["--fresh, once it is", {}, { fresh: true }, { isNew: true }, "ready"],
  ["the script's pane", { origin: { by: "script" } }, {}, {}, "relaunch"],
  ["the script's pane, in mid-turn", { origin: { by: "script" }, activity: WORKING }, {}, {}, "busy"],
  ["folder trust", { activity: dialog({ dialog: TRUST }), sent: null }, {}, {}, "accept"],
  [
    "folder trust, after its Enter",
    { activity: dialog({ dialog: TRUST }), sent: null, stage: "trusted" },
    {},
    {},
    "wait",
  ],
  ["an idle pane that hides too little", {}, {}, { isOutdated: true }, "relaunch"],
  ["a busy pane that hides too little", { activity: WORKING }, {}, { isOutdated: true }, "ready"],
  ["any other dialog", { activity: dialog(), sent: null }, {}, {}, "blocked"],
  ["a slow start", { ...STARTING, text: "Loading" }, {}, {}, "wait"],
  ["a question of an rc file", { ...STARTING, text: "Update? [Y/n] " }, {}, {}, "shell-prompt"],
  ["a composer whose title is late", { ...STARTING, looksReady: true, still: 15_000 }, {}, {}, "wait"],
  [
    "a composer with no title yet, among skills",
    { ...STARTING, looksReady: true, still: 20_000 },
    {},
    { skills: 3 },
    "wait",
  ],
  ["a composer with no title", { ...STARTING, looksReady: true, still: 20_000 }, {}, {}, "ready-without-title"],
])("ensure's step for %s", (_, facts, request, seen, expected) => {
  const step = startupStep(
    observation({ origin: { by: "us", launch: LAUNCH }, ...facts }),
    { ...REQUEST, ...request },
    seen,
  );
  expect(step.is).toBe(expected);
});

const justNow = { agoMs: 100, onComposer: true };
const longAgo = { agoMs: 2000, onComposer: true };
test.each([
  ["an idle pane", {}, undefined, "stopped"],
  ["a running turn", { activity: WORKING }, undefined, "escape"],
  ["one that has just had a key", { activity: WORKING }, justNow, "wait"],
  ["one that ignores Escape", { activity: WORKING }, longAgo, "control-c"],
  ["one whose dialog has had the Escape", { activity: WORKING }, { ...longAgo, onComposer: false }, "escape"],
  ["a message that is on its way", { age: 10, moved: false }, undefined, "wait"],
  ["a turn that has ended in the log", { activity: WORKING, logged: { turn: COMPLETED } }, longAgo, "wait"],
  ["a turn that a slow screen has yet to show", { logged: { turn: RUNNING }, still: 9000 }, undefined, "wait"],
  ["a turn that only the log has open, for long", { logged: { turn: RUNNING }, still: 10_000 }, undefined, "restart"],
  ["a redraw before it shows", { activity: dialog({ doubtful: true }), logged: { turn: RUNNING } }, undefined, "wait"],
  ["a turn in another conversation", { ...LAGGING, thread: "other" }, undefined, "escape"],
])("interrupt's step for %s", (_, facts, lastKey, expected) => {
  expect(interruptStep(observation(facts), lastKey, false)).toBe(expected);
});

test.each([
  ["a turn that has ignored every key", { activity: WORKING }, "restart"],
  ["one that the title never showed", { logged: { turn: RUNNING }, still: 0 }, "restart"],
  ["one whose end the screen never showed", { activity: WORKING, logged: { turn: COMPLETED } }, "restart"],
  ["a person who keeps typing", { sent: null, activity: { state: "idle", draft: "x" }, captures: 1 }, "wait"],
  ["an idle pane", {}, "stopped"],
])("interrupt's step, when its time is up, for %s", (_, facts, expected) => {
  expect(interruptStep(observation(facts), longAgo, true)).toBe(expected);
});

const STUCK = { activity: { state: "idle", draft: "hello" }, moved: false, age: 1500 };
test.each([
  ["a turn in the log", { logged: { turn: RUNNING } }, true, "arrived"],
  ["a message that stays in the composer", STUCK, true, "press-enter"],
  ["the same, when Enter has been repeated enough", STUCK, false, "wait"],
  ["the same, for long", { ...STUCK, age: 11_000 }, false, "lost"],
  ["silence in a long conversation", REDRAWING, true, "wait"],
  ["the same, while its history scrolls by", { ...REDRAWING, still: 0, captures: 1 }, true, "wait"],
  ["the same silence, in a checkout with skills", { ...REDRAWING, sent: { offset: 0, skills: 9 } }, true, "wait"],
  ["the same silence in a short conversation", { ...REDRAWING, sent: { offset: 1e5 } }, true, "lost"],
  ["the same, after a long message", { ...REDRAWING, sent: { offset: 0, bytes: 1e6 } }, true, "wait"],
  ["the same, after a short one", { ...REDRAWING, sent: { offset: 0, bytes: 1e3 } }, true, "lost"],
  ["a dialog in place of a turn", { activity: dialog(), age: 100 }, true, "blocked"],
])("delivery's step for %s", (_, facts, mayRepeat, expected) => {
  expect(deliveryStep(observation(facts), mayRepeat).is).toBe(expected);
});
