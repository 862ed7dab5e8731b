// Measures of the review loop.
import { closing, finding, listing, sourceLines } from "../../../test/support/answers.ts";
import { dataOf } from "../../../test/support/briefs.ts";
import { readingInOneScript } from "../../../test/support/model.ts";
import { Rig } from "../../../test/support/rig.ts";
import { added, compare, medians, megabytes, reviewOnce, startPeer, time } from "./timing.ts";

const FAULT = listing(finding("F1"));

export async function review(rig) {
  rig.write("a.ts", "changed\n");
  const text = await rig.ok("review", "--dry-run");
  const peer = await startPeer(rig);
  return compare(
    [reviewOnce(rig), added(rig, FAULT, () => peer(text))],
    "added to the model's time; the peer with the same brief",
  );
}

export async function bytes(rig) {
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

/** The reviewer reads only what it has not been given: all pages in one step, or else none. */
export async function requests(rig) {
  const counts = [];
  for (const [kilobytes, reads] of [
    [64, true],
    [200, true],
    [200, false],
  ]) {
    rig.write("new.ts", Array.from({ length: kilobytes * 16 }, (_, i) => `${String(i).padEnd(62, "x")}\n`).join(""));
    rig.sh("rm -rf .git/codex-pane");
    rig.model.requests.length = 0;
    rig.model.otherwise = () => [listing()];
    if (reads) rig.model.willRead(listing());
    const { verdict } = await rig.json("review", "--fresh");
    counts.push(`${kilobytes} KB${reads ? "" : ", reading no page"}: ${rig.model.requests.length} (${verdict})`);
  }
  return `model requests for a patch of ${counts.join("; ")}`;
}

export async function script() {
  await using rig = new Rig({ signedIn: true });
  rig.write("new.ts", sourceLines(14_500));
  rig.model.will(readingInOneScript).will(listing());
  const { verdict } = await rig.json("review");
  return `${rig.model.requests.length} model requests for 200 KB of patch in code mode, with no parallel calls (${verdict})`;
}

export async function brief(rig) {
  const beyondPatch = (message) => Buffer.byteLength(message.replace(dataOf(message), ""));
  const failure = "A sentence of the usual length says what sets the fault off, and what then goes wrong. ".repeat(4);
  const findings = Array.from({ length: 9 }, (_, i) => {
    const repro = { command: `! grep changed a.ts # ${"and a long command ".repeat(5)}${i}`, shows: "changed" };
    return finding(`F${i + 1}`, {
      title: `A title of the usual length, which names fault number ${i}`,
      failure,
      repro,
    });
  });
  writeChange(rig, 20, 50);
  rig.write("a.ts", "changed\n");
  rig.model.will(listing(...findings)).will(listing());
  await rig.ok("review");
  rig.write("a.ts", "mended\n");
  await rig.ok("review", "--fixed", findings.map(({ id }) => id).join());
  const { instructions, input } = rig.model.requests[0].body;
  const ours =
    instructions ??
    input.flatMap(({ content = [] }) => content).find(({ text }) => text?.startsWith("You are a code reviewer")).text;
  const [first, later] = rig.model.messages.map(beyondPatch);
  return `${Buffer.byteLength(ours) + first} bytes for our instructions and a first brief, ${later} for a later brief with nine passing proofs (beyond the patch)`;
}

/** The bytes are those of our message and of what the reviewer's commands printed. */
export async function delta(rig) {
  const sent = async (answer, ...args) => {
    rig.model.requests.length = 0;
    rig.model.willRead(answer);
    await rig.ok("review", ...args);
    const { input } = rig.model.requests.at(-1).body;
    const turn = input.slice(input.findLastIndex(({ role }) => role === "user"));
    return Buffer.byteLength(JSON.stringify(turn.filter(({ role, output }) => role === "user" || output)));
  };
  const text = sourceLines(2000, "const someTotal = addUpTheItems");
  rig.write("a.ts", text);
  const first = await sent(FAULT);
  rig.write("a.ts", text.replace("(1000)", "(1001)"));
  const second = await sent(listing(), "--fixed", "F1");
  return `${(second / first).toFixed(3)}×  ${second} bytes against ${first} (a one-line fix; the review of 2,000 lines)`;
}

export async function refute(rig) {
  const repro = { command: "echo wrong; false", shows: "wrong" };
  rig.write("a.ts", "changed\n");
  rig.model.willRead(listing(finding("F1", { repro })));
  await rig.ok("review");
  const claim = () => time(() => rig.ok("review", "--fixed", "F1"));
  const [ours, proof] = await medians([claim, () => time(() => rig.spawn(["/bin/sh", "-c", repro.command]))]);
  return `${(ours - proof).toFixed(0)} ms added to the proof's own time`;
}

export async function large(rig) {
  await using small = new Rig();
  for (let i = 0; i < 50_000; i++) rig.write(`src/${i % 500}/${i}.ts`, `${i}\n`);
  rig.sh("git add . && git -c gc.auto=0 commit -qm many");
  for (const each of [rig, small]) each.sh("git checkout -qb topic; echo changed >a.ts");
  const hook = (event) => () => time(() => rig.ok("hook", { stdin: JSON.stringify({ cwd: rig.repo, ...event }) }));
  const [status, gate, edit, stop, inLarge, inSmall] = await medians([
    () => time(() => rig.sh("git status --short")),
    () => time(() => rig.cli("gate")),
    hook({ hook_event_name: "PostToolUse", tool_input: { file_path: `${rig.repo}/a.ts` } }),
    hook({ hook_event_name: "Stop" }),
    ...[rig, small].map(reviewOnce),
  ]);
  const ratios = Object.entries({ gate, "edit hook": edit, "Stop hook": stop, "review's extra": inLarge - inSmall });
  const shown = ratios.map(([name, ms]) => `${name} ${(ms / status).toFixed(2)}×`);
  return `${shown.join(", ")}, against ${status.toFixed(0)} ms (git status, with 50,000 files)`;
}

export async function scale(rig) {
  await using usual = new Rig();
  writeChange(usual, 20, 50);
  writeChange(rig, 200, 50);
  const times = await compare([rig, usual].map(reviewOnce), "200 files and 10,000 lines; 20 and 1,000");
  return `${times}; ${await peak(rig, "review")} against ${await peak(usual, "review")}`;
}

export async function memory(rig) {
  const peaks = {};
  rig.sh("git checkout -qb topic; echo changed >a.ts; yes 'a line' | head -c 200000000 >.git/huge.txt");
  peaks["--file of 200 MB"] = await peak(rig, "ask", "--file", ".git/huge.txt");
  peaks["--file /dev/zero"] = await peak(rig, "ask", "--file", "/dev/zero");

  const findings = (count, file) => Array.from({ length: count }, (_, i) => finding(`F${i + 1}`, { file, line: 9e6 }));
  rig.sh("mv .git/huge.txt .; echo huge.txt >.git/info/exclude");
  rig.model.will(listing(...findings(10, "huge.txt")));
  peaks["ten findings in a file of 200 MB"] = await peak(rig, "review");

  rig.write(rig.logs()[0], `${rig.read(rig.logs()[0])}{"type":"response_item","payload":"${"x".repeat(1e8)}"}\n`);
  peaks["a log line of 100 MB"] = await peak(rig, "log");
  await rig.ok("cleanup");

  rig.sh("git checkout -q main; git reset -q --hard; rm -r .git/codex-pane");
  rig.write("a.ts", "changed\n");
  rig.model.will(closing({}, ...findings(5000, "a.ts")));
  peaks["5,000 findings"] = await peak(rig, "review");

  rig.sh("rm -r .git/codex-pane");
  writeChange(rig, 999, 150);
  rig.model.will(FAULT);
  peaks["a change at the size limit"] = await peak(rig, "review", "--fresh");
  writeChange(rig, 20_000, 5);
  peaks["gate beside 20,000 untracked files"] = await peak(rig, "gate");
  rig.sh("rm -r new");
  rig.write("new/lines.txt", "\n".repeat(19e6));
  peaks["gate on a file of 19 million lines"] = await peak(rig, "gate");
  writeChange(rig, 50_000, 1);
  peaks["50,000 untracked files"] = await peak(rig, "review");
  rig.sh(
    "rm -r new; yes 'a line' | head -c 100000000 >big.txt; git add big.txt; git commit -qm big; echo more >>big.txt",
  );
  peaks["one changed line in a file of 100 MB"] = await peak(rig, "review", "--uncommitted");
  return Object.entries(peaks)
    .map((entry) => entry.join(": "))
    .join("\n          ");
}

function writeChange(rig, files, lines) {
  for (let i = 0; i < files; i++) rig.write(`new/${i % 100}/${i}.ts`, sourceLines(lines, `f${i}`));
}

/** The most memory that a call held. */
async function peak(rig, ...args) {
  // Linux starts a child's count at the size of its parent, so a small process stands between.
  const script = `require("node:fs").writeSync(1, String(Bun.spawnSync(process.argv.slice(1), { stdout: "ignore" }).resourceUsage.maxRSS))`;
  const { stdout } = await rig.spawn([process.execPath, "-e", script, "codex-pane", ...args]);
  return megabytes(Number(stdout));
}
