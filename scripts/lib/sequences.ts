import { playSequences } from "../../test/support/sequences.ts";

const [runs = 500, seed = 1] = process.argv.slice(2).map(Number);
const met = await playSequences({ seed, runs });
console.log(`${runs} sequences, seed ${seed}, ${Math.round(performance.now() / 1000)} s: no promise was broken`);
console.table(met);
