// The receipt's reader takes text from anyone who can edit a pull request.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { lastReceiptIn, withReceipt } from "../../src/review/core/receipt.ts";
import { forAll, textOf } from "../support/property.ts";

const PASSED = { gate: "passed", digest: "ab".repeat(32), noProofs: false, excluded: false, uncommitted: false };
const SHUT = { ...PASSED, gate: "shut" };
const GOOD = withReceipt("", PASSED).trim();
const NOISE = textOf(GOOD, "<!-- ", "codex-pane:receipt", " {", "} -->", "\r\n", "`", '"version":1');

test.each([
  ["nothing", "", "missing"],
  ["only its name", "See codex-pane:receipt in the manual.", "missing"],
  ["one that is cut short", GOOD.slice(0, -10), "damaged"],
  ["a short digest", GOOD.replace("abab", "ab"), "damaged"],
  ["an unknown result", GOOD.replace("passed", "PASSED"), "damaged"],
  ["no version", GOOD.replace('"version":1,', ""), "damaged"],
  ["a good one, then one with its opening escaped", GOOD + GOOD.replace("<", "&lt;"), "damaged"],
  ["one that never ends", `<!-- codex-pane:receipt {${" ".repeat(1e6)}`, "damaged"],
  ["openings alone", "<!-- codex-pane:receipt {".repeat(1e5), "damaged"],
  ["a later version", '<!-- codex-pane:receipt {"version":2,"other":[]} -->', "newer"],
])("a text with %s has no receipt to go by", (_, text, why) => {
  expect(lastReceiptIn(text)).toBe(why);
});

test("a field that a later release adds is ignored", () => {
  expect(lastReceiptIn(GOOD.replace("{", '{"later":1,'))).toMatchObject(PASSED);
});

test("the last receipt counts, whatever is before it and whatever harmless text follows", () => {
  forAll(NOISE, NOISE, (before, after) => {
    const text = before + withReceipt("", SHUT) + withReceipt(after, undefined);
    expect(lastReceiptIn(text.replaceAll("\n", "\r\n"))).toMatchObject(SHUT);
  });
});

test("a last receipt that is cut anywhere after its name does not fall back on an earlier one", () => {
  for (let end = "<!-- codex-pane:receipt".length; end < GOOD.length; end++)
    expect(lastReceiptIn(`${GOOD}\n${GOOD.slice(0, end)}`)).toBe("damaged");
});

test("no text of a report is a receipt", () => {
  forAll(NOISE, (text) => expect(lastReceiptIn(withReceipt(text, undefined))).toBe("missing"));
});

test("no stray edit of a shut receipt makes it pass, or makes the reader throw", () => {
  const shut = withReceipt("", SHUT);
  forAll(fc.nat(shut.length), fc.nat(8), fc.string({ unit: "binary" }), (at, length, inserted) => {
    expect(lastReceiptIn(shut.slice(0, at) + inserted + shut.slice(at + length)).gate).not.toBe("passed");
  });
});
