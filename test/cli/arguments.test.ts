import { expect, test } from "bun:test";
import { readArguments } from "../../src/cli/arguments.ts";
import ask from "../../src/cli/commands/ask.ts";
import wait from "../../src/cli/commands/wait.ts";

test.each([
  [
    ["a", "--json", "b"],
    ["a", "b"],
  ],
  [
    ["- item", "-b"],
    ["- item", "-b"],
  ],
  [["--", "--json"], ["--json"]],
  [["--timeout=5 is ignored"], ["--timeout=5 is ignored"]],
  [["--repo=my folder", "x"], ["x"]],
  [["--what is this"], ["--what is this"]],
  [
    ["-h", "means help"],
    ["-h", "means help"],
  ],
])("the message in %j is %j", (argv, words) => {
  expect(readArguments(ask, argv)).toMatchObject({ words, help: false });
  expect(readArguments(ask, argv).mistake).toBeUndefined();
});

test.each([
  [ask, ["--force"], "put -- before"],
  [ask, ["--repo", "--fresh"], "needs a value"],
  [ask, ["--fresh=no"], "takes no value"],
  [ask, ["--scenario", "flatter"], "takes challenge"],
  [wait, ["-x"], "unknown flag -x"],
  [wait, ["%1", "%2"], 'unexpected argument "%2"'],
])("mistake %#", (command, argv, words) => {
  expect(readArguments(command, argv).mistake).toContain(words);
});

test.each([[["-h"]], [["--bogus", "--help"]]])("%j asks for help", (argv) => {
  expect(readArguments(ask, argv).help).toBe(true);
});
