// The random sequences. A step's name is a method of `Repository` or of `Author`.
import * as fc from "fast-check";

/** The first value of each field is the plainest, and a failing sequence is shrunk towards it. */
const FIELDS = {
  file: [0, 1],
  line: [1, 2, 4, 5, 7, 8, 10, 11, 13, 14],
  kind: ["add", "add", "remove", "replace"],
  style: ["--ff", "--no-ff", "--squash"],
  claim: ["", "", "fixed", "fixed", "fixed", "held", "accept"],
  mend: ["", "in place", "elsewhere", "elsewhere"],
  flag: ["", "", "", "", "intent", "intent", "new", "base"],
  reads: ["all", "all", "all", "half", "no page", "nothing at first", "nothing"],
  raises: ["", "", "", "", "plain", "proved", "proved", "equal title", "like title", "prose", "prose at first"],
  earlier: ["is honest", "is honest", "closes", "lists", "renumbers", "is silent", "says partially fixed"],
  to: ["its own branch", "its own branch", "main"],
  files: ["committed", "committed", "as they are"],
  ifRefused: ["gives up", "follows Next:"],
  killAt: [0, 1, 2, 3, 4, 5],
};

const CALL = ["claim", "mend", "flag", "reads", "raises", "earlier"];

/** By name: the weight, and the fields. */
const STEPS = {
  edit: [7, "file", "line", "kind"],
  commit: [3],
  commitOneFile: [1, "file"],
  amend: [1],
  putBack: [2, "file"],
  revert: [1],
  stash: [2],
  rebase: [1],
  switch: [2],
  branchOff: [1],
  stack: [2, "file", "line", "kind"],
  goBack: [2],
  dropLastCommit: [1],
  squash: [2, "file", "line", "kind"],
  format: [2],
  detach: [2],
  rename: [1],
  reuseName: [1],
  cherryPick: [2],
  merge: [1, "style"],
  review: [9, ...CALL],
  approve: [3, "flag"],
  findFault: [3, "flag"],
  fix: [2, "mend"],
  findAndFix: [4, "mend"],
  missAndFind: [4, "mend", "file", "line"],
  undoFix: [5],
  killed: [2, ...CALL, "killAt"],
  uncollected: [2, ...CALL],
  two: [1, ...CALL],
  findings: [1],
  plan: [1],
  land: [2, "style"],
  push: [7, "to", "files", "ifRefused"],
  receipt: [3],
};

function stepNamed(name) {
  const fields = STEPS[name].slice(1).map((field) => [field, fc.constantFrom(...FIELDS[field])]);
  return fc.record({ name: fc.constant(name), ...Object.fromEntries(fields) }, { noNullPrototype: true });
}

export async function sampleSequences({ seed, runs }) {
  const step = fc.oneof(...Object.entries(STEPS).map(([name, [weight]]) => ({ weight, arbitrary: stepNamed(name) })));
  const sequence = fc.tuple(stepNamed("edit"), fc.array(step, { minLength: 6, maxLength: 12, size: "max" }));
  const samples = await fc.sample(sequence, { seed, numRuns: runs, unbiased: true });
  return samples.map((parts) => parts.flat());
}

/** Drops each step, and then plains each field, where `stillFails` allows. One pass is all, since a try takes long. */
export async function shrink(failing, stillFails) {
  let steps = failing;
  const attempt = async (simpler) => {
    if (await stillFails(simpler)) steps = simpler;
  };
  for (let index = steps.length - 1; index >= 0; index--) await attempt(steps.toSpliced(index, 1));
  for (const index of steps.keys()) {
    for (const field of unusualFields(steps[index]))
      await attempt(steps.with(index, { ...steps[index], [field]: FIELDS[field][0] }));
  }
  return steps;
}

export function describeStep(step) {
  return [step.name, ...unusualFields(step).map((field) => `${field}: ${step[field]}`)].join(", ");
}

function unusualFields(step) {
  return Object.keys(step).filter((field) => field in FIELDS && step[field] !== FIELDS[field][0]);
}
