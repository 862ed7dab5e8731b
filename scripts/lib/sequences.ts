// Plays the sequences of one seed, shared out among the cores. The same seed gives the same ones on any machine.
import { availableParallelism } from "node:os";
import { addUp, explain, playSequences } from "../../test/support/sequences/play.ts";
import { sampleSequences } from "../../test/support/sequences/steps.ts";

const [runs = 500, seed = 1, share] = process.argv.slice(2).map(Number);
const shares = availableParallelism();

if (share === undefined) await playAll();
else {
  const own = (await sampleSequences({ seed, runs })).filter((_, index) => index % shares === share);
  console.log(JSON.stringify(await playSequences(own)));
}

async function playAll() {
  const playShare = (_, index) =>
    Bun.spawn([process.execPath, import.meta.path, ...[runs, seed, index].map(String)]).stdout.json();
  const { met, broken } = (await Promise.all(Array.from({ length: shares }, playShare))).reduce(addUp);
  const promises = Object.entries(broken).map(([promise, { count }]) => `${promise} (${count})`);
  const outcome = promises.length === 0 ? "no promise was broken" : `broken: ${promises.join(", ")}`;
  console.table(Object.fromEntries(Object.entries(met).sort()));
  console.log(`${runs} sequences, seed ${seed}, ${Math.round(performance.now() / 1000)} s: ${outcome}`);
  for (const [promise, shortest] of Object.entries(broken)) console.log(await explain(promise, shortest));
  process.exitCode = Number(promises.length > 0);
}
