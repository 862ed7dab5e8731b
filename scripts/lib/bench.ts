// Runs the measures that are named, or all. See docs/performance.md.
import { cpus } from "node:os";
import { CODEX_VERSION } from "../../test/support/programs.ts";
import { Rig } from "../../test/support/rig.ts";
import * as copy from "./bench/copy.ts";
import * as ledger from "./bench/ledger.ts";
import * as pane from "./bench/pane.ts";
import * as push from "./bench/push.ts";
import * as results from "./bench/results.ts";
import * as review from "./bench/review.ts";
import * as secrets from "./bench/secrets.ts";
import { RUNS } from "./bench/timing.ts";

const MEASURES = { ...review, ...ledger, ...pane, ...secrets, ...copy, ...push, ...results };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
if (!names.every((name) => Object.hasOwn(MEASURES, name))) {
  console.error(`Usage: scripts/bench [${Object.keys(MEASURES).join("] [")}]`);
  process.exit(1);
}
console.log(`Codex ${CODEX_VERSION}, scripted model, ${cpus().length} × ${cpus()[0].model}; medians of ${RUNS}`);
for (const name of names) {
  await using rig = new Rig();
  console.log(`${name.padEnd(10)}${await MEASURES[name](rig)}`);
}
