// Review loops on a tmux server of their own. A bug is a line of a.ts, so the truth of each verdict is known.
import { closing, finding } from "../../../test/support/answers.ts";
import { Rig } from "../../../test/support/rig.ts";
import { countLeftovers, fault, meet } from "./tally.ts";

/** Each makes the call, and returns the results that count. */
const MISHAPS = {
  none: async ({ call }) => [await call()],
  "a second caller": ({ call }) => Promise.all([call(), call()]),
  "our call killed": async ({ call, random }) => {
    const first = call();
    await Bun.sleep(random() * 1500);
    first.child.kill("SIGKILL");
    await first;
    return [await call()];
  },
  "tmux restarted": async ({ rig, call, random }) => {
    const first = call();
    await Promise.race([first, Bun.sleep(random() * 3000)]);
    rig.tmux("kill-server");
    await first;
    return [await call()];
  },
};
const DRAW = ["none", "none", "none", "none", "our call killed", "a second caller", ...Object.keys(MISHAPS)];

export async function playLoops(rounds) {
  await using rig = new Rig();
  const world = { lines: [], raised: new Map(), isCareless: false };
  rig.model.otherwise = (request) => {
    rig.model.requests.length = 0;
    return answer(world, request);
  };
  const groups = new Set();
  for (const round of rounds) {
    // A new branch now and then keeps the rounds the same size.
    if (world.lines.length === 0 || (world.lines.length > 30 && bugsIn(world).length === 0)) {
      for (const pane of rig.panes()) await rig.ok("cleanup", pane);
      rig.sh(`git checkout -qf -b topic${round.number} main`);
      Object.assign(world, { lines: [], raised: new Map() });
    }
    await play(rig, world, round);
    for (const pane of rig.panes()) groups.add(rig.format(pane, "#{pane_pid}"));
  }
  await countLeftovers(rig, groups);
}

function bugsIn({ lines }) {
  return lines.filter((line) => line.startsWith("bug"));
}

/** When careless, it answers a brief with no block. */
function answer(world, { message }) {
  if (world.isCareless && message.startsWith("Review ")) return ["I have had a look."];
  const bugs = bugsIn(world);
  const fixed = [...world.raised].filter(([bug]) => !bugs.includes(bug)).map(([, id]) => [id, "fixed"]);
  const findings = bugs.map((bug, index) =>
    finding(world.raised.get(bug) ?? `F${900 + index}`, {
      title: bug,
      repro: { command: `! grep -F '${bug}' a.ts`, shows: bug },
    }),
  );
  return [closing(Object.fromEntries(fixed), ...findings)];
}

async function play(rig, world, { number, random }) {
  // Each bug that was raised is claimed as fixed, or not, and is fixed, or not.
  const claimed = bugsIn(world).filter((bug) => world.raised.has(bug) && random() < 0.8);
  const mended = claimed.filter(() => random() < 0.8);
  world.lines = world.lines.filter((line) => !mended.includes(line));
  world.lines.push(`${random() < 0.4 ? "bug" : "fine"}(${number});`);
  world.isCareless = random() < 0.2;
  rig.write("a.ts", `${world.lines.join("\n")}\n`);
  if (random() < 0.3) rig.sh("git commit -qam work");

  const name = DRAW[Math.floor(random() * DRAW.length)];
  meet(`review: ${name}`);
  const call = () => rig.cli("review", "--json", ...claimed.flatMap((bug) => ["--fixed", world.raised.get(bug)]));
  const about = `round ${number}, ${name}`;
  const bugs = bugsIn(world);
  for (const { code, stdout, stderr } of await MISHAPS[name]({ rig, call, random })) {
    if (code !== 0) return fault("wrong outcomes", `${about}: exit ${code}\n${stderr}`);
    const { verdict, findings } = JSON.parse(stdout);
    const open = new Map(findings.filter(({ status }) => status === "open").map(({ title, id }) => [title, id]));
    if (verdict.startsWith("clean") && bugs.length > 0) fault("wrong cleans", about);
    if (!verdict.startsWith("clean") && bugs.length === 0) fault("wrong outcomes", `${about}: ${stdout}`);
    if (bugs.some((bug) => world.raised.has(bug) && !open.has(bug))) fault("lost findings", about);
    world.raised = open;
  }
  const isPassed = (await rig.cli("gate")).code === 0;
  if (isPassed !== (bugs.length === 0)) fault(isPassed ? "wrong cleans" : "wrong outcomes", `${about}: the gate`);
}
