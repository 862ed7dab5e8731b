import { expect, test } from "bun:test";
import { toPatch } from "../../src/review/exchange/patch.ts";
import { seenHunks } from "../../src/review/exchange/seen-hunks.ts";

const hunk = (id, path, body, header = "@@ -1,2 +1,4 @@") => ({ id, path, header, body });
const ADDS = hunk("adds", "src/a.ts", " before();\n+  first();\n+  second();\n after();");
const REMOVES = hunk("removes", "src/b.ts", " before();\n-check();\n after();");
const FILE = "before();\n  first();\n  second();\nafter();\n";
const numbered = (text, format) =>
  text
    .trimEnd()
    .split("\n")
    .map((line, index) => format(index + 1, line))
    .join("\n");
const seen = (hunks, ...pairs) =>
  seenHunks(
    hunks,
    pairs.map(([command, output]) => ({ command, output })),
  );

test.each([
  ["our patch file", "cat whole-001.patch", toPatch([ADDS])],
  ["a coloured git diff", "git diff", toPatch([ADDS]).replace(/^\+ .*/gm, "\x1b[32m$&\x1b[m")],
  ["a diff with other prefixes", "git diff", toPatch([ADDS]).replace("+++ b/", "+++ w/")],
  ["the file", "cat src/a.ts", FILE],
  ["the file with CRLF", "cat src/a.ts", FILE.replaceAll("\n", "\r\n")],
  ["nl", "nl -ba src/a.ts", numbered(FILE, (n, line) => `     ${n}\t${line}`)],
  ["rg", "rg -n . src/a.ts", numbered(FILE, (n, line) => `src/a.ts:${n}:${line}`)],
  ["a numbered patch file", "Read", numbered(toPatch([ADDS]), (n, line) => `${n}→${line}`)],
  ["a glob", "cat src/*.ts", FILE],
])("added lines are seen in %s", (_, command, output) => {
  expect(seen([ADDS], [command, output])).toEqual(["adds"]);
});

test.each([
  ["out of order", "cat src/a.ts", "before();\n  second();\n  first();\nafter();\n"],
  ["out of their place", "grep '(' src/a.ts", "  first();\n  second();\n"],
  ["with other indentation", "cat src/a.ts", FILE.replaceAll("  ", "")],
  ["in another file", "cat lib/a.ts", FILE],
  ["in another file's patch", "git log -p", toPatch([{ ...ADDS, path: "other.ts" }])],
  ["cut in the middle", "cat src/a.ts", FILE.replace("second", "…12 tokens truncated…")],
])("added lines are not seen %s", (_, command, output) => {
  expect(seen([ADDS], [command, output])).toEqual([]);
});

test("a file that is read in two parts is seen", () => {
  const [top, bottom] = ["before();\n  first();\n", "  second();\nafter();\n"];
  expect(seen([ADDS], ["head -2 src/a.ts", top], ["tail -2 src/a.ts", bottom])).toEqual(["adds"]);
});

test("a removal is seen only as one", () => {
  expect(seen([REMOVES], ["cat src/b.ts", "before();\nafter();\n"])).toEqual([]);
  expect(seen([REMOVES], ["git show HEAD:src/b.ts", "before();\ncheck();\nafter();\n"])).toEqual([]);
  expect(seen([REMOVES], ["git diff", toPatch([REMOVES])])).toEqual(["removes"]);
});

test("the same lines in two places must be seen in both", () => {
  const inOtherFile = { ...ADDS, id: "elsewhere", path: "src/c.ts" };
  const furtherDown = { ...ADDS, id: "further", header: "@@ -50,2 +52,4 @@" };
  expect(seen([ADDS, inOtherFile], ["cat src/a.ts", FILE], ["git diff", toPatch([ADDS])])).toEqual(["adds"]);
  expect(seen([ADDS, furtherDown], ["git diff", toPatch([ADDS])], ["git diff", toPatch([ADDS])])).toEqual(["adds"]);
  expect(seen([ADDS, furtherDown], ["head src/a.ts", FILE])).toEqual([]);
});
