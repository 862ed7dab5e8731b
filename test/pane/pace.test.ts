import { expect, test } from "bun:test";
import { turnPace } from "../../src/pane/observe/watch.ts";
import { quietContext } from "../support/context.ts";

test("the end of a turn is worth a look at once, and only once", () => {
  const pace = turnPace(quietContext(), () => 60_000);
  const logged = { turn: { state: "running" } };
  const observation = { activity: { state: "working" }, logged, still: { captures: 1 }, lookedAt: 0 };
  pace.pauseMs(observation, 100);
  expect(pace.isUrgent(logged)).toBe(false);

  logged.turn.state = "completed";
  expect(pace.isUrgent(logged)).toBe(true);
  pace.pauseMs(observation, 100);
  expect(pace.isUrgent(logged)).toBe(false);
});
