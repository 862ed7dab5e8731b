import * as fc from "fast-check";

/** Checks a property with a fixed seed, so that a failure repeats. The last argument is the property's body. */
export function forAll(...args) {
  const body = args.pop();
  return fc.assert(
    fc.property(...args, (...values) => void body(...values)),
    { seed: 1, numRuns: 300 },
  );
}

/** Text made of any characters, and often of the given pieces. */
export function textOf(...pieces) {
  return fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 3 })))
    .map((parts) => parts.join(""));
}
