import { expect, test } from "bun:test";
import { orphansIn } from "../../src/codex/orphans.ts";

const SCRATCH = "/home/zoë m/.local/state/codex-pane/scratch";
const OURS = `bwrap --die-with-parent --bind ${SCRATCH}/1a ${SCRATCH}/1a -- cat a.ts`;
const LAUNCHER = `/home/zoë m/.codex/tmp/codex-linux-sandbox --permission-profile {"path":"${SCRATCH}/1a"} -- cat`;
const TRIAL = "bwrap --die-with-parent --proc /proc -- /usr/bin/true";

test.each([
  ["ours, whose leader is gone", [`   21    20 S    ${OURS}`], [21]],
  [
    "ours, whose leader is dead and not reaped",
    ["   20    20 Z    [bwrap] <defunct>", `   21    20 S    ${OURS}`],
    [21],
  ],
  ["ours, whose leader lives", [`   20    20 S    ${OURS}`, `   21    20 S    ${OURS}`], []],
  ["ours, at work in a session of its own", [`   21    21 Ss   ${OURS}`], []],
  ["a trial, and our launcher", [`   21    20 S    ${LAUNCHER}`, `   22    20 S    ${TRIAL}`], [21, 22]],
  [
    "the same, whose Codex lives",
    ["   20    20 Ss   codex", `   21    20 S    ${LAUNCHER}`, `   22    20 S    ${TRIAL}`],
    [],
  ],
  ["a trial in another group", [`   21    20 S    ${OURS}`, `   31    30 S    ${TRIAL}`], [21]],
  ["the user's program in the same group", [`   21    20 S    ${OURS}`, "   22    20 S    ssh-agent"], [21]],
  ["somebody else's", ["   21    20 S    bwrap --bind /work /work -- cat a.ts"], []],
  ["a program that only names ours", [`   21    20 S    grep ${OURS}`], []],
])("the orphans among sandboxes: %s", (_, rows, expected) => {
  expect(orphansIn(rows.join("\n"), SCRATCH)).toEqual(expected);
});
