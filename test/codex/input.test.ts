import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { toMessage } from "../../src/codex/input.ts";
import { forAll, textOf } from "../support/property.ts";

const hostile = textOf(
  "\r\n",
  "\r",
  "\n",
  "\t",
  " ",
  "\x1b[201~",
  "\x03",
  "\0",
  "\x9b",
  "!",
  "/",
  "\ufeff",
  "\ud800",
).map((text) => `${text}x`);

test("a cleaned message has no control character, and never begins a command", async () => {
  await forAll(hostile, (raw) => {
    const { text } = toMessage(raw);
    expect(text).not.toMatch(/[^\P{Cc}\n\t]|^[\s!/]/u);
    expect(text.isWellFormed()).toBe(true);
  });
});

test("cleaning keeps every visible character, and a second cleaning changes nothing", async () => {
  const visible = (text) => text.toWellFormed().replace(/[\s\p{Cc}\u200b]/gu, "");
  await forAll(hostile, (raw) => {
    const message = toMessage(raw);
    expect(visible(message.text)).toBe(visible(raw.replaceAll("\x1b[201~", "")));
    expect(toMessage(message.text)).toEqual(message);
  });
});

test("line ends, a BOM and outer blank lines make no difference", async () => {
  await forAll(fc.array(fc.string({ unit: "grapheme" })), fc.constantFrom("\r\n", "\r"), (lines, end) => {
    expect(toMessage(`\ufeff${end}${[...lines, "é"].join(end)}${end}`)).toEqual(toMessage([...lines, "é"].join("\n")));
  });
});

test("exactly three commands are passed on", () => {
  const kinds = ["/compact", "/model", "/new\n", "/new x", "/NEW", "/quit"].map((text) => toMessage(text).kind);
  expect(kinds).toEqual(["compact", "command", "command", "text", "text", "text"]);
});
