import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { digest } from "../../src/base/text.ts";
import { msBetween } from "../../src/base/time.ts";
import { encodeTag, readOrigin, readSentMessage } from "../../src/pane/observe/tags.ts";
import { LAUNCH } from "../support/observations.ts";
import { forAll, textOf } from "../support/property.ts";

test("a tag comes back as it went in, and holds nothing that tmux would alter", async () => {
  const text = textOf(";", "#{x}", "$HOME", "\\", "\n", "é", "'");
  await forAll(fc.record({ at: fc.nat(), repo: text, chosen: fc.record({ model: text }) }), (fields) => {
    const launch = { ...LAUNCH, ...fields };
    const tag = encodeTag(launch);
    expect(tag).toMatch(/^[\w-]+$/);
    expect(readOrigin(tag)).toEqual({ by: "us", launch });
  });
});

test("a tag that is not ours reads as none", async () => {
  await forAll(fc.string(), (tag) => expect(readOrigin(tag)).toEqual({ by: "script" }));
});

test("a tag of a newer format is not read as ours, however alike it is", () => {
  expect(readOrigin(encodeTag({ ...LAUNCH, v: 2 }))).toEqual({ by: "newer-release" });
});

test("a field that a later release adds does no harm", () => {
  expect(readOrigin(encodeTag({ ...LAUNCH, novel: 1 }))).toEqual({ by: "us", launch: LAUNCH });
});

test.each([
  ["runs true", { at: 10_500, uptime: 2000 }, 500],
  ["has been set back", { at: 0, uptime: 2000 }, 1000],
  ["has been set forward", { at: 9e9, uptime: 2000 }, 1000],
  ["has run through a restart", { at: 9e9, uptime: 5 }, Number.POSITIVE_INFINITY],
])("a message's age is known when the clock %s", (_, now, ms) => {
  expect(msBetween({ at: 10_000, uptime: 1000 }, now)).toBe(ms);
});

// Panes outlive releases. These literals are never updated: a new format adds a case.
test("format 1 keeps opening", () => {
  expect(
    readOrigin(
      "eyJ2IjoxLCJhdCI6MSwicmVwbyI6Ii_DqSIsInNhbmRib3giOiJyZWFkLW9ubHkiLCJjaG9zZW4iOnsibW9kZWwiOiJtIn0sIm1vZGVsIjoibSIsImVmZm9ydCI6ImhpZ2gifQ",
    ).launch,
  ).toEqual({ at: 1, repo: "/é", sandbox: "read-only", chosen: { model: "m" }, model: "m", effort: "high" });
  expect(
    readSentMessage(
      "eyJ2IjoxLCJhdCI6MSwicGlkIjoyLCJraW5kIjoidGV4dCIsImhhc2giOiJsOGE4dTB2Z21oZXIiLCJza2V0Y2giOiJzIiwiYmFzZWxpbmUiOiJiIiwidGhyZWFkIjoidCIsImZpbGUiOiIvZiIsIm9mZnNldCI6M30",
    ),
  ).toEqual({
    at: 1,
    pid: 2,
    kind: "text",
    hash: digest("hello"),
    sketch: "s",
    baseline: "b",
    thread: "t",
    file: "/f",
    offset: 3,
  });
});
