// The review loop on a small sample change: findings, a fix, a held judgment call, the verdict.
import { readFileSync, writeFileSync } from "node:fs";
import colors from "picocolors";
import { quote } from "../../src/base/shell.ts";
import { fenced } from "../../test/support/answers.ts";
import { EXECUTABLE } from "../../test/support/programs.ts";
import { Rig } from "../../test/support/rig.ts";

const CHANGE = `/** The items on a page. The first page is 1. */
export function page<T>(items: T[], number: number, size = 20): T[] {
  const start = number * size;
  return items.slice(start, start + size);
}
`;
const BUG = {
  ...{ id: "F1", severity: "P1", kind: "objective", file: "page.ts", line: 3, confidence: 0.95 },
  title: "Page 1 skips the first items",
  failure: 'page(["a", "b"], 1) returns [], since start is 20.',
  fix: "Start at (number - 1) * size.",
};
const OPINION = {
  ...{ id: "F2", severity: "P3", kind: "judgment", file: "page.ts", line: 2, confidence: 0.5 },
  title: "Two bare numbers are easy to swap",
  failure: "page(items, 20, 1) compiles and returns the wrong page.",
  fix: "Take an options object.",
};

const live = process.argv[2] === "--live";
if (process.argv.length > (live ? 3 : 2)) {
  console.error("Usage: scripts/demo [--live]");
  process.exit(1);
}

await using rig = new Rig();
process.on("SIGINT", () => rig[Symbol.asyncDispose]().then(() => process.exit(130)));
// A live run has the user's HOME and Codex, but still a tmux server of its own.
const { TMUX, TMUX_PANE, ...users } = process.env;
const env = live ? { ...users, TMUX_TMPDIR: rig.root } : rig.env;
const say = (text) => console.log(colors.dim(`\n# ${text}`));

async function show(...args) {
  console.log(colors.bold(`$ codex-pane ${args.map(quote).join(" ")}`));
  const options = { argv0: "codex-pane", cwd: rig.repo, env, stdio: ["ignore", "inherit", "inherit"] };
  process.exitCode ||= await Bun.spawn([EXECUTABLE, ...args], options).exited;
  return !process.exitCode;
}

/** What Claude would say of each finding. A real model's findings are not known in advance. */
function claims() {
  const { findings } = JSON.parse(Bun.spawnSync([EXECUTABLE, "findings", "--json"], { cwd: rig.repo, env }).stdout);
  return findings.flatMap(({ id, kind }) =>
    kind === "judgment" ? ["--held", `${id}=It has one caller`] : ["--fixed", id],
  );
}

const answer = (summary, ...findings) => fenced({ reviewed: true, summary, findings });
rig.model.will({ run: "cat page.ts" }).will(answer("One bug, and one matter of design.", BUG, OPINION));
rig.model.will({ run: "cat page.ts" }).will(answer("The fix is right. I would still name the arguments.", OPINION));

say(
  live
    ? "Your signed-in Codex reviews a sample change."
    : "The executable, tmux and the Codex TUI are real. The model is scripted.",
);
const file = rig.write("page.ts", CHANGE);
console.log(CHANGE);
if (await show("review", "--intent", "Split a list into pages")) {
  say("Claude fixes the bug, and holds any judgment call for a reason.");
  writeFileSync(file, readFileSync(file, "utf8").replace("number * size", "(number - 1) * size"));
  await show("review", ...claims());
}
say("The pane is closed at the end of the task.");
await show("cleanup");
