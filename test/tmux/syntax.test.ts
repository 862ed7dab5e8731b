import { expect } from "bun:test";
import * as fc from "fast-check";
import { literal, toArguments, toScript } from "../../src/tmux/syntax.ts";
import { scenario } from "../support/scenario.ts";

const PIECES = [
  ";",
  "\\",
  "#",
  "#{pid}",
  "#(exit)",
  "#[",
  "]",
  "{",
  "}",
  ",",
  "'",
  '"',
  "$HOME",
  "~",
  "%",
  " ",
  "é",
  "-t",
  "|",
];
const TEXTS = (
  await fc.sample(fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 100 })
).map((pieces) => pieces.join(""));

scenario("text stays text as an argument, in a nested command and in a format, in the real tmux", async (rig) => {
  const pane = rig.userPane("work");
  const run = (...commands) => rig.tmux(...toArguments(commands));
  for (const text of TEXTS) {
    const set = (name) => ["set-buffer", "-b", name, "--", text];
    run(
      set("plain"),
      ["if-shell", "-F", "1", toScript([set("nested")])],
      ["set-option", "-p", "-t", pane, "--", "@x", text],
    );
    const stored = ["plain", "nested"].map((name) => run(["show-buffer", "-b", name]));
    const equal = run(["list-panes", "-f", `#{==:#{@x},${literal(text)}}`, "-F", "equal"]);
    expect([text, ...stored, equal]).toEqual([text, text.trimEnd(), text.trimEnd(), "equal"]);
  }
});
