import { expect, test } from "bun:test";
import { KeptOutput, MarkedOutput } from "../../src/codex/output.ts";

function kept(text, wanted, chunkLength) {
  const output = new KeptOutput(wanted);
  for (let at = 0; at < text.length; at += chunkLength) output.add(text.slice(at, at + chunkLength));
  return output.toString();
}

test("short output is kept whole", () => {
  const text = "line\n".repeat(7000);
  expect(kept(text, "line", 999)).toBe(text);
});

test("of much output, the start and the end are kept", () => {
  const output = kept(`first${".".repeat(2_000_000)}last`, undefined, 65_536);
  expect(output).toMatch(/^first\.+\n\[…\]\n\.+last$/);
  expect(output.length).toBeLessThan(50_000);
});

test.each([0, 19_995, 20_000, 20_001, 65_530, 100_000, 179_995, 180_000, 200_000])(
  "the wanted text is kept when it stands at %d of 200,000 characters",
  (at) => {
    const text = `${".".repeat(at)}got 2, not 3${".".repeat(200_000 - at)}`;
    for (const chunkLength of [7, 4096, 65_536, 300_000])
      expect(kept(text, "got 2, not 3", chunkLength)).toContain("got 2, not 3");
  },
);

test.each([1, 5, 1000])("the marks are found in chunks of %d characters", (length) => {
  const text = "from the rc file\nM start\nM exit 0 is text\n\nM exit 137\nfrom a child";
  const output = new MarkedOutput("M");
  for (let at = 0; output.code === undefined && at < text.length; at += length) output.add(text.slice(at, at + length));
  expect(output.code).toBe(137);
  expect(output.text).toBe("M exit 0 is text\n");
});
