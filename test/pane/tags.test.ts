import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { digest } from "../../src/base/text.ts";
import { decodeTag, encodeTag } from "../../src/pane/tags.ts";
import { forAll, textOf } from "../support/property.ts";

test("a tag comes back as it went in, and holds nothing that tmux would alter", async () => {
  const text = textOf(";", "#{x}", "$HOME", "\\", "\n", "é", "'");
  await forAll(fc.record({ at: fc.nat(), repo: text, chosen: fc.record({ model: text }) }), (launch) => {
    const tag = encodeTag(launch);
    expect(tag).toMatch(/^[\w-]+$/);
    expect(decodeTag(tag)).toEqual(launch);
  });
});

test("a tag that is not ours reads as none", async () => {
  await forAll(fc.string(), (tag) => expect(decodeTag(tag)).toBeUndefined());
});

// Panes outlive releases. These literals are never updated: a new format adds a case.
test("format 1 keeps opening", () => {
  expect(
    decodeTag(
      "eyJ2IjoxLCJhdCI6MSwicmVwbyI6Ii_DqSIsInNhbmRib3giOiJyZWFkLW9ubHkiLCJjaG9zZW4iOnsibW9kZWwiOiJtIn0sIm1vZGVsIjoibSIsImVmZm9ydCI6ImhpZ2gifQ",
    ),
  ).toEqual({ at: 1, repo: "/é", sandbox: "read-only", chosen: { model: "m" }, model: "m", effort: "high" });
  expect(
    decodeTag(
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
