import { expect, test } from "bun:test";
import { identifyFindings } from "../../src/review/core/identify.ts";
import { finding } from "../support/answers.ts";

const STANDING = [
  finding("F1", { title: "Page 1 skips the first items" }),
  finding("F2", { title: "The lock is never released", file: "b.ts" }),
];

test.each([
  ["keeps its id", { id: "F1", title: "Page 1 skips the first items" }, "F1"],
  ["is reworded a little", { id: "F1", title: "Page 1 still skips the first item" }, "F1"],
  ["is renumbered", { id: "F1", title: "The lock is never released", file: "b.ts" }, "F2"],
  ["is something else under an old id", { id: "F1", title: "A negative size loops for ever" }, "F7"],
  ["has an old title in another file", { id: "F1", title: "Page 1 skips the first items", file: "c.ts" }, "F7"],
  ["has an id of its own making", { id: "BUG-3", title: "A negative size loops for ever" }, "F7"],
])("a finding that %s", (_, listed, id) => {
  const [identified] = identifyFindings([finding("", listed)], { standing: STANDING, salvaged: [], nextNumber: 7 });
  expect(identified.id).toBe(id);
});

test("a repair stands for what was saved from prose, unless it lists fewer or milder ones", () => {
  const repair = (...listed) =>
    identifyFindings(listed, { standing: STANDING, salvaged: STANDING, nextNumber: 7 }).map(({ id }) => id);
  const [one, two] = [finding("F1", { title: "Reworded" }), finding("F2", { title: "Put anew", file: "b.ts" })];
  expect(repair(one, two)).toEqual(["F1", "F2"]);
  expect(repair(one)).toEqual(["F7"]);
  expect(repair({ ...one, severity: "P3" }, two)).toEqual(["F7", "F2"]);
});
