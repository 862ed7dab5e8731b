import { expect, test } from "bun:test";
import { isOccupied } from "../../src/pane/delivery.ts";
import { judge } from "../../src/pane/judge.ts";
import { dialog, ERROR, observation, WORKING } from "../support/observations.ts";

test.each([
  ["Codex works", { activity: WORKING }, true],
  ["a dialog holds up a turn", { activity: dialog({ midTurn: true }) }, true],
  ["a picker is open", { activity: dialog() }, false],
  ["nothing was sent", { sent: null }, false],
  ["an earlier process had our message", { age: 10, sent: { pid: 6 } }, false],
  ["our message has just gone", { age: 10, moved: false }, true],
  ["our message never showed", { moved: false }, false],
  ["an error has followed our message", { age: 2500, ending: ERROR }, false],
  ["what looks like an answer has just shown", { age: 500, still: 100 }, true],
  ["an answer has stood for seconds", { age: 5000 }, false],
  ["a command has just gone", { age: 10, still: 0, sent: { kind: "command" } }, true],
])("when %s, occupied is as pinned", (_, facts, expected) => {
  expect(isOccupied(observation(facts))).toBe(expected);
});

test.each([
  ["an answer to our message", {}, "done"],
  ["the same, not yet still", { still: 500 }, undefined],
  ["an answer to another message", { ending: { kind: "answer", to: "› theirs" } }, "no-answer"],
  ["no mark of a turn", { ending: { kind: "unseen" } }, "no-answer"],
  ["our message alone", { ending: { kind: "nothing" } }, "no-answer"],
  ["an error", { ending: ERROR }, "auth"],
  ["no change, for a moment", { moved: false, age: 3000 }, undefined],
  ["no change, for long", { moved: false }, "not-delivered"],
  ["our message back in the composer", { activity: { state: "idle", draft: "hello" } }, "interrupted"],
  ["a command's result", { sent: { kind: "command" }, ending: { kind: "nothing" } }, "done"],
  ["a pane to which nothing was sent", { sent: null }, "done"],
])("by the screen alone, %s", (_, facts, expected) => {
  const view = observation(facts);
  const judgement = judge({ view, sent: view.sent, still: view.still, gone: false });
  expect(judgement?.code ?? judgement).toBe(expected);
});
