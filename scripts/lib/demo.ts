// The review loop on a small JavaScript project: a proved finding, a half fix, the true fix, the gate and the receipt.
import { symlinkSync } from "node:fs";
import colors from "picocolors";
import { quote } from "../../src/base/shell.ts";
import { fenced } from "../../test/support/answers.ts";
import { EXECUTABLE } from "../../test/support/programs.ts";
import { writeProof } from "../../test/support/proofs.ts";
import { Rig } from "../../test/support/rig.ts";

const source = (formula) => `/** How many pages it takes to show a list. */
export function pages(count, size) {
  return ${formula};
}
`;
const PROOF = `import { pages } from "../pages.js";

for (const count of [21, 40]) {
  if (pages(count, 20) === 2) continue;
  console.log(\`FAIL pages(\${count}, 20): expected 2, got \${pages(count, 20)}\`);
  process.exitCode = 1;
}
`;
const BUG = {
  ...{ id: "F1", severity: "P1", kind: "objective", file: "pages.js", line: 3, confidence: 0.95 },
  title: "A last page that is not full is lost",
  failure: "21 items at 20 to a page give 1 page.",
  fix: "Round up.",
  repro: { command: "node test/pages.js", shows: "FAIL pages" },
};
const OPINION = {
  ...{ id: "F2", severity: "P3", kind: "judgment", file: "pages.js", line: 2, confidence: 0.5 },
  title: "Two bare numbers are easy to swap",
  failure: "pages(20, 21) runs, and answers another question.",
  fix: "Take an object.",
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
let bytesRead = 0;

async function show(...args) {
  console.log(colors.bold(`$ codex-pane ${args.map(quote).join(" ")}`));
  const child = Bun.spawn([EXECUTABLE, ...args], { argv0: "codex-pane", cwd: rig.repo, env, stderr: "pipe" });
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text()]);
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  bytesRead += Buffer.byteLength(stdout + stderr);
  process.exitCode ||= await child.exited;
  return !process.exitCode;
}

/** What Claude would say of each open finding. A real model's findings are not known in advance. */
function claims() {
  const { findings } = JSON.parse(Bun.spawnSync([EXECUTABLE, "findings", "--json"], { cwd: rig.repo, env }).stdout);
  return findings
    .filter(({ status, claim }) => status === "open" && claim !== "held")
    .flatMap(({ id, kind }) => (kind === "judgment" ? ["--held", `${id}=It has one caller`] : ["--fixed", id]));
}

async function loop() {
  if (!(await show("review", "--intent", "Count the pages of a list"))) return;

  say("Claude makes a wrong fix for the bug, and disputes the matter of judgment.");
  rig.write("pages.js", source("Math.floor(count / size) + 1"));
  if (!(await show("review", ...claims()))) return;

  say("Claude rounds up, and keeps Codex's proof as a regression test.");
  rig.write("pages.js", source("Math.ceil(count / size)"));
  console.log(colors.bold("$ codex-pane findings --patch | git apply"));
  const { stdout: patch } = Bun.spawnSync([EXECUTABLE, "findings", "--patch"], { cwd: rig.repo, env });
  Bun.spawnSync(["git", "apply"], { cwd: rig.repo, env, stdin: patch });
  rig.sh("git add . && git commit -qm 'Count pages'");
  if (!(await show("review", ...claims())) || !(await show("gate"))) return;

  say("The report is the pull request's body. CI checks it in a fresh clone, with no model.");
  await show("report", "--out", "../body.md");
  rig.sh("git clone -q . ../clone");
  await show("gate", "--repo", "../clone", "--base", "origin/main", "--receipt", "../body.md");
}

const answer = (summary, ...findings) => fenced({ reviewed: true, summary, findings });
rig.model.will({ run: writeProof("test/pages.js", PROOF) });
rig.model.willRead(answer("One bug, and one matter of design.", BUG, OPINION));
rig.model.willRead(answer("The fix is right. I would still name the arguments.", OPINION));

say(
  live
    ? "Your signed-in Codex reviews a sample change."
    : "The executable, tmux and the Codex TUI are real. The model is scripted.",
);
// Bun stands in where there is no Node.
symlinkSync(Bun.which("node") ?? process.execPath, `${rig.home}/tools/node`);
rig.write("package.json", `${JSON.stringify({ type: "module" }, null, 2)}\n`);
rig.sh("git rm -q a.ts && git add . && git commit -qm 'Start a project' && git checkout -qb pages");
console.log(rig.read(rig.write("pages.js", source("Math.floor(count / size)"))));
await loop();
say("The pane is closed at the end of the task.");
await show("cleanup");
if (!live) {
  const { messages, requests } = rig.model;
  const given = requests.map(({ message, toolOutput }) => toolOutput ?? message).join("");
  say(`${messages.length} model turns, ${Buffer.byteLength(given)} bytes to the model, ${bytesRead} bytes to Claude.`);
}
