// Sends the prompt on stdin as a round would, and prints the outcome. It is a program so that it runs in a rig's
// environment. Its argument names the reviewer.
import { realpathSync } from "node:fs";
import { findPane } from "../../src/pane/index.ts";
import { reviewerNamed } from "../../src/reviewer/registry.ts";
import { runTmux } from "../../src/tmux/run.ts";
import { quietContext } from "./context.ts";

// A reviewer's login shell calls the executable back.
process.execPath = realpathSync(Bun.which("codex-pane"));
const launch = { root: process.cwd(), sandbox: "read-only", chosen: {}, defaults: { effort: "high" }, fresh: false };
const program = await reviewerNamed(process.argv[2]).load();
const reviewer = program.forRounds(quietContext({ tmux: runTmux }), launch, 120_000);
const prompt = await Bun.stdin.json();
// Every prompt goes on in the pane's conversation, as the rounds of one work do.
const conversation = (await findPane(quietContext({ tmux: runTmux }), launch.root))?.thread;
const choice =
  reviewer.name === "claude" ? { is: "latest" } : { is: "of-work", earlier: conversation && { conversation } };
const { place } = await reviewer.prepare(prompt, choice);
await reviewer.send(prompt, place);
console.log(JSON.stringify(await reviewer.collect(place, { wait: true })));
