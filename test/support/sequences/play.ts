// A model-based test of the review loop: random work on a real repository, with a reviewer that is often careless.
// The model knows every line that was written and every fault that was raised, and holds each result against them.
import { Author } from "./author.ts";
import { PROMISES } from "./oracles.ts";
import { Repository } from "./repository.ts";
import { describeStep, shrink } from "./steps.ts";

/**
 * `met` says how many sequences had each outcome and each check. `broken` has, by promise, how many sequences broke it
 * and the shortest of them.
 */
export async function playSequences(sequences) {
  const tally = { met: {}, broken: {} };
  for (const steps of sequences) {
    const { met, broken } = await play(steps);
    addUp(tally, {
      met: Object.fromEntries([...met].map((name) => [name, 1])),
      broken: Object.fromEntries([...broken.keys()].map((promise) => [promise, { count: 1, steps }])),
    });
  }
  return tally;
}

export function addUp(tally, { met, broken }) {
  for (const [name, count] of Object.entries(met)) tally.met[name] = (tally.met[name] ?? 0) + count;
  for (const [promise, { count, steps }] of Object.entries(broken)) {
    const known = tally.broken[promise] ?? { count: 0, steps };
    tally.broken[promise] = {
      count: known.count + count,
      steps: steps.length < known.steps.length ? steps : known.steps,
    };
  }
  return tally;
}

/** The fewest steps that still break the promise, and all that happened in them. */
export async function explain(promise, { count, steps }) {
  const shrunk = await shrink(steps, async (simpler) => (await play(simpler)).broken.has(promise));
  const { transcript, broken } = await play(shrunk);
  return [
    `BROKEN in ${count} of the sequences: ${PROMISES[promise]}`,
    broken.get(promise) ?? "It did not happen again, so it takes a certain timing of two callers.",
    `Steps: ${shrunk.map(describeStep).join("; ")}`,
    ...transcript,
  ].join("\n");
}

async function play(steps) {
  using repository = new Repository();
  const author = new Author(repository);
  await author.play(steps).catch((error) => author.broken.set("errors", `The sequence broke off: ${error.stack}`));
  return author;
}
