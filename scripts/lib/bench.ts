// Each measure takes its two sides in turn, so that a busy machine slows both alike. See docs/performance.md.
import { appendFileSync, readFileSync, statSync, watch } from "node:fs";
import { cpus } from "node:os";
import { finding, listing } from "../../test/support/answers.ts";
import { gate } from "../../test/support/model.ts";
import { CODEX_VERSION, EXECUTABLE } from "../../test/support/programs.ts";
import { Rig } from "../../test/support/rig.ts";

const RUNS = 21;
const MODEL_MS = 1000;
const MEASURES = { ask, floor, review, ensure, long, crowd, hook, bytes, size, wait };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
if (!names.every((name) => Object.hasOwn(MEASURES, name))) {
  console.error(`Usage: scripts/bench [${Object.keys(MEASURES).join("] [")}]`);
  process.exit(1);
}
console.log(`Codex ${CODEX_VERSION}, scripted model, ${cpus().length} × ${cpus()[0].model}; medians of ${RUNS}`);
for (const name of names) {
  await using rig = new Rig();
  console.log(`${name.padEnd(7)}${await MEASURES[name](rig)}`);
}

async function ask(rig) {
  const peer = await startPeer(rig);
  const sides = [askOnce(rig), added(rig, "Fine.", () => peer("Is it fine?"))];
  return await compare(sides, "added to the model's time; codex exec resume --last");
}

/** Nothing of ours runs: a paste, and the end of the turn in the log. */
async function floor(rig) {
  const [{ pane }, peer] = [await rig.json("ask", "Hello"), await startPeer(rig)];
  const [log] = rig.logs();
  const bare = async () => {
    const [offset, ended] = [statSync(log).size, gate()];
    const watcher = watch(log, () => readFileSync(log).includes('"task_complete"', offset) && ended.open());
    rig.tmux(
      "set-buffer",
      "Is it fine?",
      ";",
      "paste-buffer",
      "-p",
      "-d",
      "-t",
      pane,
      ";",
      "send-keys",
      "-t",
      pane,
      "Enter",
    );
    await ended;
    watcher.close();
  };
  const sides = [added(rig, "Fine.", bare), added(rig, "Fine.", () => peer("Is it fine?"))];
  return await compare(sides, "a bare paste into the TUI; the peer");
}

async function review(rig) {
  rig.write("a.ts", "changed\n");
  const [peer, brief, answer] = [await startPeer(rig), await rig.ok("review", "--dry-run"), listing(finding("F1"))];
  return await compare(
    [added(rig, answer, () => rig.ok("review", "--new")), added(rig, answer, () => peer(brief))],
    "added to the model's time; the peer with the same brief",
  );
}

async function ensure(rig) {
  rig.userPane("work");
  const ours = async () => {
    const ms = await time(() => rig.ok("ensure"));
    await rig.ok("cleanup");
    return ms;
  };
  // Tmux itself signals the title, so no polling slows this side.
  const ready = "if-shell -F '#{m:Ready | *,#{pane_title}}' 'wait-for -S ready ; set-hook -gu pane-title-changed'";
  const bare = async () => {
    rig.tmux("set-hook", "-g", "pane-title-changed", ready);
    const argv = [rig.codex, "--no-alt-screen", "-c", 'tui.terminal_title=["run-state","thread-id"]'];
    const ms = await time(() =>
      rig.tmux(
        "new-session",
        "-d",
        "-s",
        "bare",
        "-x",
        "220",
        "-y",
        "50",
        "-c",
        rig.repo,
        ...argv,
        ";",
        "wait-for",
        "ready",
      ),
    );
    rig.tmux("kill-session", "-t", "bare");
    return ms;
  };
  return await compare([ours, bare], "cold; Codex to Ready in a bare pane");
}

async function long(rig) {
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

async function crowd(rig) {
  await using empty = new Rig();
  // The worst case: every log is of today, and every pane is tagged as a reviewer's.
  const today = new Date().toISOString().slice(0, 10);
  for (let i = 0; i < 10_000; i++) {
    rig.write(
      `${rig.codexHome}/sessions/${today.replaceAll("-", "/")}/rollout-${today}T00-00-00-${Bun.randomUUIDv7("hex", Date.now() - 1000 * i)}.jsonl`,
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

async function hook(rig) {
  for (let i = 0; i < 50_000; i++) rig.write(`src/${i % 500}/${i}.ts`, `${i}\n`);
  rig.sh("git add . && git -c gc.auto=0 commit -qm many");
  const stdin = JSON.stringify({ cwd: rig.repo, tool_input: { file_path: rig.write("a.ts", "changed\n") } });
  return await compare(
    [() => time(() => rig.ok("hook", { stdin })), () => time(() => rig.sh("git status --short"))],
    "in a repository of 50,000 files; git status",
  );
}

async function bytes(rig) {
  const answer = listing(
    ...["F1", "F2", "F3"].map((id) =>
      finding(id, { failure: "How it fails. ".repeat(12), fix: "What to do. ".repeat(6) }),
    ),
  );
  rig.model.otherwise = () => [answer];
  rig.write("a.ts", "changed\n");
  await rig.ok("ensure");
  const ratio = async (...args) => {
    const { stdout, stderr } = await rig.cli(...args);
    return `${args[0]} ${(Buffer.byteLength(stdout + stderr) / answer.length).toFixed(2)}×`;
  };
  return `read per round, against a reply of ${answer.length} bytes: ${await ratio("ask", "go")}, ${await ratio("review")}`;
}

function size() {
  return megabytes(statSync(EXECUTABLE).size);
}

async function wait(rig) {
  const seconds = 600;
  const pane = await rig.ok("ensure");
  rig.model.will(gate());
  await rig.ok("send", pane, "go");
  const waiting = rig.cli("wait", "--timeout", String(seconds));
  if ((await waiting).code !== 3) throw new Error(`wait ended early: ${waiting.stderrSoFar()}`);
  // The figures include the tmux clients that it ran.
  const { cpuTime, maxRSS } = waiting.child.resourceUsage();
  return `${((100 * Number(cpuTime.total)) / 1e6 / seconds).toFixed(2)}% of a core and ${megabytes(maxRSS)}, over ${seconds} s`;
}

/** The peer has a checkout of its own, since `--last` goes by the folder. */
async function startPeer(rig) {
  const cwd = rig.makeRepo("peer");
  const exec = async (...args) => {
    const { code, stderr } = await rig.spawn([rig.codex, "exec", ...args], { cwd, stdin: "" });
    if (code !== 0) throw new Error(stderr);
  };
  await exec("Hello");
  return (message) => exec("resume", "--last", message);
}

function askOnce(rig) {
  return added(rig, "Fine.", () => rig.ok("ask", "Is it fine?"));
}

/** A side whose time is that of the call, less what the model took. */
function added(rig, answer, call) {
  return async () => {
    let thinking = null;
    rig.model.requests.length = 0;
    rig.model.otherwise = () => {
      thinking = time(() => Bun.sleep(MODEL_MS));
      return [thinking, answer];
    };
    return (await time(call)) - (await thinking);
  };
}

async function compare(sides, description) {
  const times = sides.map(() => []);
  // The first run of each side warms it up. The pause lets the other side's Codex come to rest.
  for (let run = 0; run <= RUNS; run++) {
    for (const [index, side] of sides.entries()) {
      times[index].push(await side());
      await Bun.sleep(100);
    }
  }
  const [ours, theirs] = times.map((all) => all.slice(1).toSorted((a, b) => a - b)[RUNS >> 1]);
  return `${(ours / theirs).toFixed(2)}×  ${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms (${description})`;
}

async function time(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

function megabytes(count) {
  return `${(count / 1e6).toFixed(0)} MB`;
}
