import { expect, test } from "bun:test";
import { framesOf } from "../../src/codex/title.ts";

test.each([
  ["⠙ Scripted | repo", "⠏ Scripted | repo", true],
  ["⠙ Scripted | repo", "Scripted | repo", false],
  ["⠙ Scripted | repo", "⠙ Scripted | other", false],
  ["⠙ repo", "[ ! ] Action Required | repo", false],
  ["[ . ] Action Required | repo", "[ ! ] Action Required | repo", true],
  ["Ready | 01a2", "Ready | 01a2", true],
  ["Ready | 01a2", "Working | 01a2", false],
])("that %p has the frame %p is %p", (seen, later, isFrame) => {
  expect(framesOf(seen).includes(later)).toBe(isFrame);
});
