// Measures of the pane.
import { appendFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { gate } from "../../../test/support/model.ts";
import { EXECUTABLE } from "../../../test/support/programs.ts";
import { Rig } from "../../../test/support/rig.ts";
import { added, askOnce, compare, megabytes, startPeer, time } from "./timing.ts";

export async function ask(rig) {
  const peer = await startPeer(rig);
  const sides = [askOnce(rig), added(rig, "Fine.", () => peer("Is it fine?"))];
  return await compare(sides, "added to the model's time; codex exec resume --last");
}

export async function request(rig) {
  await rig.ok("ask", "Is it fine?");
  const bytes = Buffer.byteLength(JSON.stringify(rig.model.requests[0].body));
  return `${(bytes / 1000).toFixed(1)} KB in the first request of a plain ask, with an API provider`;
}

export async function ensure(rig) {
  rig.userPane("work");
  const { argv, config } = await recordLaunch(rig);
  const ours = async () => {
    rmSync(`${rig.home}/.local/state/codex-pane/homes`, { recursive: true, force: true, maxRetries: 10 });
    const ms = await time(() => rig.ok("ensure"));
    await rig.ok("cleanup");
    return ms;
  };
  // Tmux itself signals the title, so no polling slows this side.
  const ready = "if-shell -F '#{m:Ready | *,#{pane_title}}' 'wait-for -S ready ; set-hook -gu pane-title-changed'";
  const bare = async () => {
    const home = dirname(rig.write(`${rig.root}/bare/${crypto.randomUUID()}/config.toml`, config));
    rig.tmux("set-hook", "-g", "pane-title-changed", ready);
    const session = ["new-session", "-d", "-s", "bare", "-x", "220", "-y", "50", "-c", rig.repo];
    const codex = ["env", `CODEX_HOME=${home}`, rig.codex, ...argv];
    const ms = await time(() => rig.tmux(...session, ...codex, ";", "wait-for", "ready"));
    rig.tmux("kill-session", "-t", "bare");
    return ms;
  };
  return await compare([ours, bare], "cold, in a new home; Codex with the same settings, to Ready in a bare pane");
}

/** Launches a pane once, and returns the arguments and the config that its Codex got. */
async function recordLaunch(rig) {
  const [kept, file] = [`${rig.root}/kept`, `${rig.root}/arguments`];
  rig.wrapTerminal(`printf '%s\\0' "$@" >${file}; exec "$REAL" "$@"`);
  await rig.ok("ensure");
  const config = rig.read(`${rig.homes()[0]}/config.toml`).replace(/^sqlite_home.*/m, "");
  rig.sh(`cp -R ../home/.local/state/codex-pane/support/* ${kept}; ln -sf '${rig.codex}' ../home/tools/codex`);
  await rig.ok("cleanup");
  const words = rig.read(file).split("\0").slice(0, -1);
  return { argv: words.map((word) => word.replace(/[^"]*\/support\/\w+/g, kept)), config };
}

export async function long(rig) {
  await using young = new Rig();
  for (let round = 1; round < 200; round++) await rig.ok("ask", `round ${round}`);
  const [log] = rig.logs();
  const output = JSON.stringify({
    type: "response_item",
    payload: { type: "function_call_output", output: "x".repeat(10_000) },
  });
  appendFileSync(log, `${output}\n`.repeat(10_000));
  const secondRound = async () => {
    await young.ok("ask", "--fresh", "round 1");
    return askOnce(young)();
  };
  return await compare(
    [askOnce(rig), secondRound],
    `in round 200 with a ${megabytes(statSync(log).size)} log; in round 2`,
  );
}

export async function crowd(rig) {
  await using empty = new Rig();
  await rig.ok("ensure");
  const [home] = rig.homes();
  // The worst case: every log is of today, and every pane is tagged as a reviewer's.
  const today = new Date().toISOString().slice(0, 10);
  for (let i = 0; i < 10_000; i++) {
    rig.write(
      `${home}/sessions/${today.replaceAll("-", "/")}/rollout-${today}T00-00-00-${Bun.randomUUIDv7("hex", Date.now() - 1000 * i)}.jsonl`,
      "",
    );
  }
  for (let i = 0; i < 50; i++) {
    const pane = rig.userPane(`other${i}`);
    for (const [tag, value] of [
      ["role", "codex"],
      ["repo", `/other/${i}`],
    ])
      rig.tmux("set-option", "-p", "-t", pane, `@cwc_${tag}`, value);
  }
  return await compare([askOnce(rig), askOnce(empty)], "with 10,000 other logs and 50 other panes; with none");
}

export function size() {
  return megabytes(statSync(EXECUTABLE).size);
}

export async function wait(rig) {
  const seconds = 600;
  const pane = await rig.ok("ensure");
  rig.model.will(gate());
  await rig.ok("send", pane, "go");
  const waiting = rig.cli("wait", "--timeout", String(seconds));
  if ((await waiting).code !== 3) throw new Error(`wait ended early: ${waiting.stderrSoFar()}`);
  // The figure includes the tmux clients that it ran.
  const { cpuTime } = waiting.child.resourceUsage();
  return `${((100 * Number(cpuTime.total)) / 1e6 / seconds).toFixed(2)}% of a core over ${seconds} s`;
}
