// Untrusted words in a report are shown as they were written, and only their code spans are formatted.
import { expect, test } from "bun:test";
import { asText } from "../../src/cli/wording/markdown.ts";
import { forAll, textOf } from "../support/property.ts";

const render = (text) => Bun.markdown.html(`Label: ${asText(text)}`, { autolinks: true }).trim();

test.each([
  ["call `parse_range(*all)` twice", "call <code>parse_range(*all)</code> twice"],
  ["`a` and `<img src=x>`", "<code>a</code> and <code>&lt;img src=x&gt;</code>"],
  ["\\`a\\` *b*", "\\<code>a\\</code> *b*"],
  ["one ` alone, and <b>", "one ` alone, and &lt;b&gt;"],
  ["```js a``` and ``b`", "```js a``` and ``b`"],
])("%s is rendered as %s", (text, html) => {
  expect(render(text)).toBe(`<p>Label: ${html}</p>`);
});

test("no mix of backticks and markup gives any element but code", () => {
  const pieces = ["`", "`", "``", "\\", " ", "*", "a", "<b>", "<!--", "[a](b)", "![a](b)", "http://x.test", "\n"];
  forAll(textOf(...pieces), (text) => expect(render(text).replace(/<\/?(p|code)>/g, "")).not.toContain("<"));
});
