// Many rounds of `ask` and of `review` at once, under CPU load. All counts must be 0.
import { availableParallelism } from "node:os";
import { playAsks } from "./soak/asks.ts";
import { playLoops } from "./soak/loops.ts";
import { faults, met } from "./soak/tally.ts";

const [total = 500, seed = 1] = process.argv.slice(2).map(Number);
if (!Number.isInteger(total) || total < 1 || !Number.isInteger(seed)) {
  console.error("Usage: scripts/soak [ROUNDS [SEED]], in whole numbers, with at least one round");
  process.exit(2);
}

function roundOf(number) {
  let draws = 0;
  return { number, random: () => Number(Bun.hash(`${seed} ${number} ${draws++}`) % 1_000_000n) / 1_000_000 };
}

// One iterator serves all players, so each round is played once.
const rounds = Array.from({ length: total }, (_, number) => roundOf(number)).values();
// Each busy loop ends with its parent.
const busy = ["/bin/sh", "-c", `while kill -0 ${process.pid}; do :; done`];
const load = Array.from({ length: availableParallelism() }, () => Bun.spawn(busy, { env: {} }));
await Promise.all([playAsks(rounds), playLoops(rounds), playLoops(rounds)]).finally(() => {
  for (const child of load) child.kill();
});

console.log(`${total} rounds, seed ${seed}, ${Math.round(performance.now() / 1000)} s, scripted model`);
console.table(met);
console.table(faults);
process.exitCode = Object.values(faults).some(Boolean) ? 1 : 0;
