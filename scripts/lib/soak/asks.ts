// Rounds of `ask` on several panes of one tmux server, with every mishap of a turn that we know of.
import { gate } from "../../../test/support/model.ts";
import { Rig } from "../../../test/support/rig.ts";
import { countLeftovers, fault, meet } from "./tally.ts";

const PANES = 4;
const scripts = new Map();
const processes = new Set();

/** Each gives the model's steps for a round, what to do while it runs, and the error code that must come of it. */
const MISHAPS = {
  none: (round) => ({ steps: [round.reply] }),
  stall: (round) => ({ steps: () => [{ say: round.reply, stall: Bun.sleep(round.random() * 3000) }] }),
  "HTTP 401": () => ({ steps: [{ http: 401 }], error: "auth" }),
  "HTTP 429": () => ({ steps: [{ http: 429, error: { type: "usage_limit_reached" } }], error: "usage-limit" }),
  "HTTP 500": () => ({ steps: [{ http: 500 }], error: "model-error" }),
  "broken stream": (round) => ({ steps: [round.reply, { fail: "server_error" }], error: "model-error" }),
  "Codex killed": (round) => ({
    steps: [{ say: round.reply, stall: gate() }],
    error: "exited",
    async meanwhile(call) {
      await round.arrived;
      await round.rig.killCodex((await round.rig.json("status", "--repo", round.repo)).pane);
      return call;
    },
  }),
  // The kill falls anywhere from the call's start to the middle of its turn.
  "our call killed": (round) => {
    const stall = gate();
    return {
      steps: [{ say: round.reply, stall }],
      async meanwhile(call) {
        await Bun.sleep(round.random() ** 2 * 800);
        call.child.kill("SIGKILL");
        await call;
        const again = round.ask();
        // Once the turn has ended, the same message is rightly a new one. So it goes on until the call has joined it.
        await Promise.race([again, round.rig.until(() => again.stderrSoFar().includes("Codex is working"))]);
        stall.open();
        return again;
      },
    };
  },
};
const DRAW = ["none", "none", "none", "none", "our call killed", ...Object.keys(MISHAPS)];

export async function playAsks(rounds) {
  await using rig = new Rig();
  rig.model.otherwise = ({ message }) => {
    // The requests hold whole conversations, and would fill the memory.
    rig.model.requests.length = 0;
    const script = scripts.get(message);
    if (!script) return [fault("lost or doubled messages", `a message that nobody sent: ${message.slice(0, 80)}`)];
    script.deliveries++;
    script.arrived.open();
    return typeof script.steps === "function" ? script.steps() : script.steps;
  };

  await Promise.all(
    Array.from({ length: PANES }, async (_, index) => {
      const repo = rig.makeRepo(`repo${index}`);
      for (const round of rounds) await play(rig, round, repo);
    }),
  );
  for (const [message, { deliveries }] of scripts) {
    if (deliveries !== 1) fault("lost or doubled messages", `${message.slice(0, 12)} arrived ${deliveries} times`);
  }
  await countLeftovers(rig, processes);
}

async function play(rig, { number, random }, repo) {
  const text = (label) => `${label} ${number}\n\n${"é; $x `y` \t字 #{z}\n".repeat(3000 ** random())}end`;
  const [message, reply, name] = [text("Round"), text("Reply"), DRAW[Math.floor(random() * DRAW.length)]];
  // A new conversation now and then keeps the rounds the same size.
  if (random() < 0.04) await rig.ok("ensure", "--fresh", "--repo", repo);
  const ask = () => rig.cli("ask", "--json", "--progress", "--repo", repo, "--file", "-", { stdin: message });
  const round = { rig, repo, reply, random, ask, arrived: gate() };
  const { steps, error, meanwhile = (call) => call } = MISHAPS[name](round);
  scripts.set(message, { steps, arrived: round.arrived, deliveries: 0 });
  meet(`ask: ${name}`);

  const call = ask();
  call.then(({ stdout }) => stdout && round.arrived.open());
  const { code, stdout, stderr } = await meanwhile(call);
  const result = JSON.parse(stdout);
  if (result.pane) processes.add(rig.format(result.pane, "#{pane_pid}"));
  if (code !== (error ? 4 : 0) || result.error?.code !== error)
    fault("wrong outcomes", `round ${number}, ${name}: exit ${code}\n${stderr}`);
  else if (result.reply !== (error ? undefined : reply)) fault("wrong or cut replies", `round ${number}, ${name}`);
}
