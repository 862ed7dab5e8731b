import { expect, test } from "bun:test";
import { TIMEOUT_MS } from "../support/rounds.ts";
import { explain, playSequences } from "../support/sequences/play.ts";
import { sampleSequences } from "../support/sequences/steps.ts";

async function run() {
  const { met, broken } = await playSequences(await sampleSequences({ seed: 1, runs: 8 }));
  const [first] = Object.entries(broken);
  if (first) throw new Error(await explain(...first));
  expect(Object.keys(met)).toContainValues([
    "clean",
    "needs-fixes",
    "gate passed",
    "checked: objection",
    "checked: pushed",
  ]);
}

test.serial("random work with a careless reviewer breaks none of the loop's promises", run, TIMEOUT_MS);
