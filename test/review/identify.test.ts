import { expect, test } from "bun:test";
import { identifyFindings } from "../../src/review/core/identify.ts";
import { finding } from "../support/answers.ts";

const known = (id, overrides) => ({ key: id, status: "open", claim: null, ...finding(id, overrides) });
const repro = { command: "npm test -- pages", shows: "got 20" };
const KNOWN = [
  known("F1", { title: "Page 1 skips the first items" }),
  known("F2", { title: "The lock is never released", file: "b.ts" }),
  known("F3", { title: "SQL injection", status: "accepted" }),
  known("F4", { title: "An odd name", status: "held", claim: "held" }),
];

function identify(listed, earlier) {
  const findings = listed.map((each) => finding("", each));
  return identifyFindings(findings, { known: KNOWN, salvaged: [], closed: [], nextNumber: 7, ...earlier });
}
const idsOf = (...args) => identify(...args).findings.map(({ id }) => id);

test.each([
  ["keeps its id", { id: "F1", title: "Page 1 skips the first items" }, "F1"],
  ["is reworded a little", { id: "F1", title: "Page 1 still skips the first item" }, "F1"],
  ["is renumbered", { id: "F1", title: "The lock is never released", file: "b.ts" }, "F2"],
  ["is something else under an old id", { id: "F1", title: "A negative size loops for ever" }, "F7"],
  ["has an old title in another file", { id: "F1", title: "Page 1 skips the first items", file: "c.ts" }, "F7"],
  ["has an old title under a new id", { id: "F7", title: "Page 1 skips the first items" }, "F7"],
  ["has an id of its own making", { id: "BUG-3", title: "A negative size loops for ever" }, "F7"],
  ["skips a number", { id: "F8", title: "A negative size loops for ever" }, "F8"],
  ["skips a thousand numbers", { id: "F1007", title: "A negative size loops for ever" }, "F7"],
  ["has an accepted one's id, title and file", { id: "F3", title: "SQL injection", line: 5 }, "F3"],
  ["has only an accepted one's title and place", { id: "F1", title: "SQL injection" }, "F7"],
  ["has a title like an accepted one's", { id: "F3", title: "Another SQL injection" }, "F7"],
  ["has no id, and an accepted one's title and place", { title: "SQL injection" }, "F3"],
  ["has no id, and an accepted one's title elsewhere", { title: "SQL injection", line: 41 }, "F7"],
  ["is a held one, renumbered", { id: "F1", title: "An odd name" }, "F4"],
  ["has a held one's title at another line", { id: "F1", title: "An odd name", line: 41 }, "F7"],
])("a finding that %s", (_, listed, id) => {
  expect(idsOf([listed])).toEqual([id]);
});

test("a finding with the title of one that the same answer closes is new", () => {
  expect(idsOf([{ id: "F2", title: "Page 1 skips the first items" }], { closed: ["F1"] })).toEqual(["F7"]);
});

test("a like title does not take an old id, if another finding of the answer has that one's very title", () => {
  const [like, same] = ["Page 1 skips the first items twice", "Page 1 skips the first items"];
  const listed = [
    { id: "F1", title: like },
    { id: "F7", title: same },
  ];
  expect(idsOf(listed)).toEqual(["F8", "F7"]);
});

test.each([
  ["an open one's title and proof", {}, {}, "F1"],
  ["an open one's title, and another proof", {}, { repro: { ...repro, command: "npm test -- size" } }, "F7"],
  ["an open one's proof, and another title", {}, { title: "A negative size loops for ever" }, "F7"],
  ["a held one's title and proof", { status: "held", claim: "held" }, {}, "F7"],
  ["an accepted one's title and proof", { status: "accepted" }, {}, "F7"],
])("a finding under a new id, with %s", (_, old, listed, id) => {
  const proved = { ...KNOWN[0], repro };
  expect(idsOf([{ ...proved, id: "F7", ...listed }], { known: [{ ...proved, ...old }] })).toEqual([id]);
});

test("an id that is not kept is told, and puts its earlier finding in doubt", () => {
  expect(
    identify([
      { id: "F1", title: "New" },
      { id: "F7", title: "Newer" },
    ]),
  ).toMatchObject({
    renamed: [{ from: "F1", to: "F8" }],
    doubted: ["F1"],
  });
});

test("a repair stands for what was saved from prose, unless it lists fewer or milder ones", () => {
  const repair = (...listed) => idsOf(listed, { salvaged: KNOWN.slice(0, 2) });
  const [one, two] = [
    { id: "F1", title: "Reworded" },
    { id: "F2", title: "Put anew", file: "b.ts" },
  ];
  expect(repair(one, two)).toEqual(["F1", "F2"]);
  expect(repair(one)).toEqual(["F7"]);
  expect(repair({ ...one, severity: "P3" }, two)).toEqual(["F7", "F2"]);
});
