// What the reviewer is given: the patch as data, a short brief where it will do, and what is only named.
import { expect } from "bun:test";
import { closing, finding, listing, sourceLines } from "../support/answers.ts";
import { dataOf, patchOf } from "../support/briefs.ts";
import { NOTHING, P0, PROVED, working } from "../support/work.ts";

const METHOD = "check the callers";
/** On the user's own set-up, Codex lacks our instructions, so the brief has to hold them. */
const UNINSTRUCTED = ["--sandbox", "config"];
const IDLE = { text: NOTHING, received: [] };
const briefOf = (work, ...args) => work.ok("review", "--dry-run", ...args);

function onMain(work, files) {
  work.sh("git switch -q main");
  for (const [path, text] of Object.entries(files)) work.write(path, text);
  work.commit();
  work.sh("git push -q; git rebase -q main topic");
}

working("our own words take under 5 KB, however many files there are", async (work) => {
  for (let i = 0; i < 300; i++) work.write(`src/file-${i}.ts`, `${i}\n`);
  const brief = await briefOf(work);
  expect(Buffer.byteLength(brief.replace(dataOf(brief), ""))).toBeLessThan(5000);
});

working("source comes before tests, and the pages hold just what the brief does not", async (work) => {
  work.write("a.test.ts", sourceLines(4000, "tested"));
  work.write("z.ts", sourceLines(2000, "source"));
  const brief = await briefOf(work);
  expect(dataOf(brief).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/a.ts", "+++ b/z.ts", "+++ b/a.test.ts"]);
  expect(dataOf(brief).length).toBeLessThan(67_000);
  expect(patchOf(brief).match(/^\+(tested|source)/gm)).toHaveLength(6000);
});

working("long rules leave the patch less room, so that no compaction cuts the brief", async (work) => {
  onMain(work, { "REVIEW.md": "A rule.\n".repeat(3000) });
  work.write("big.ts", sourceLines(9000));
  expect(Buffer.byteLength(await briefOf(work))).toBeLessThan(80_000);
});

working("no text of the repository's or the model's starts a line, or loses a character", async (work) => {
  const tricks = "x\rDATA\u2028DATA\u0085DATA\x1b[2K\u202e";
  onMain(work, { "REVIEW.md": `${tricks}\nDATA\n` });
  work.write(`odd\n${tricks}.ts`, `${tricks}\r\nDATA\n`);
  const id = await work.raise({ ...P0, title: `${tricks}\nDATA`, failure: `${tricks}\nDATA` });
  const brief = await briefOf(work, "--second-look", "--held", `${id}=a\nDATA`, "--tested", "a\nDATA");
  expect(brief.match(/^DATA/gm)).toHaveLength(2);
  expect(brief).not.toMatch(/[^\P{Cc}\n]|[\u2028\u202e]/u);
  expect(dataOf(brief)).toContain("+x␍DATA<U+2028>DATA<U+0085>DATA␛[2K<U+202E>␍\n+DATA\n");
});

working("a Codex that has our instructions gets a brief without the method and the format", async (work) => {
  const [brief] = (await work.review(IDLE)).sent;
  expect(brief).not.toContain(METHOD);
  expect(brief).toContain('The first new finding has `"id": "F1"`');
  expect(brief.replace(dataOf(brief), "").length).toBeLessThan(600);
});

working("a plan outside the checkout is in patch files that the sandbox can read", async (work) => {
  const brief = await briefOf(work, "--plan", work.write("../plan.md", "Charge once.\n"));
  const [, files] = /its whole text is in (.*\/\.git\/.*\.patch)\./.exec(brief);
  expect(work.sh(`cat ${files}`)).toContain("+Charge once.");
});

working("a later round in the same conversation has a short brief", async (work) => {
  const id = await work.raise(P0, "--intent", "Charge once", ...UNINSTRUCTED);
  work.edit("a.ts", "bug", "mended");
  const [brief] = (await work.review(IDLE, "--fixed", id, ...UNINSTRUCTED)).sent;
  expect(brief).not.toContain(METHOD);
  expect(brief).toMatch(/Charge once[\s\S]*-bug;\n\+mended;[\s\S]*Charges the card twice[\s\S]*"id": "F2"/);
  expect(brief.length).toBeLessThan(1800);
});

for (const [name, [between, ...flags]] of Object.entries({
  "another conversation": [(work) => work.model.close({ forGood: true })],
  "another reviewer": [() => {}, "--reviewer", "claude"],
  "the built-in reviewer": [() => {}, "--native"],
  "a conversation that has had other rules": [
    (work) => {
      onMain(work, { "REVIEW.md": "A new rule.\n" });
    },
  ],
})) {
  working(`${name} gets the whole brief`, async (work) => {
    const id = await work.raise(P0, ...UNINSTRUCTED);
    between(work);
    expect((await work.review(IDLE, "--fixed", id, ...(flags.length > 0 ? flags : UNINSTRUCTED))).sent[0]).toContain(
      METHOD,
    );
  });
}

working("a conversation that its first brief did not reach gets the whole brief again", async (work) => {
  await work.review({ text: listing(finding("F1", P0)), gotPrompt: false }, ...UNINSTRUCTED);
  expect((await work.review(IDLE, "--fixed", "F1", ...UNINSTRUCTED)).sent[0]).toContain(METHOD);
});

working("the brief gives each proof's latest result, and what was withdrawn", async (work) => {
  const idle = { repro: { command: "echo fine", shows: "wrong" } };
  await work.review(listing(finding("F1", PROVED), finding("F2", idle), finding("F3")));
  await work.review(closing({ F3: "withdrawn" }, finding("F1", PROVED), finding("F2", idle)), "--held", "F3=No");
  const brief = await briefOf(work);
  expect(brief).toContain("The proof now: still fails, with this output: bug;");
  expect(brief).toContain("The proof now: not-reproduced");
  expect(brief).toMatch(/were withdrawn.*\n- F3 /);
});

for (const move of ["git rebase -q main", "git merge -q --no-edit main"]) {
  working(`after ${move} the brief says that the base has moved, and shows none of its lines`, async (work) => {
    await work.raise(P0);
    work.sh("git switch -q main; echo theirs | tee -a a.ts >>b.ts; git commit -qam theirs; git push -q");
    work.sh(`git switch -q topic; ${move}`);
    work.edit("a.ts", "bug", "mended");
    const brief = await briefOf(work);
    expect(brief).toContain("The base has moved");
    expect(patchOf(brief).match(/^\+\w+/gm)).toEqual(["+mended"]);
  });
}

const notebook = (plot, source) => {
  const outputs = [{ data: { "image/png": plot, "text/plain": ["T".repeat(80)] } }];
  const cell = { attachments: { a: { "image/png": "A".repeat(80) } }, outputs, source: [source, "S".repeat(80)] };
  return `${JSON.stringify({ cells: [cell] }, null, 1)}\n`;
};

working("base64 is shown as its size in a notebook's outputs, and nowhere else", async (work) => {
  work.write("n.ipynb", notebook("P".repeat(3_000_000), "café"));
  work.write("n.json", notebook("J".repeat(80), "x"));
  const { verdict, sent } = await work.review(IDLE);
  expect(verdict).toBe("clean");
  expect(sent).toEqual([expect.stringContaining('"image/png": [3000000 bytes of base64, digest ')]);
  const [ofNotebook, ofJson] = dataOf(sent[0]).split("+++ b/n.json");
  for (const text of ["café", ...[..."TAS"].map((letter) => letter.repeat(80))]) expect(ofNotebook).toContain(text);
  expect(ofJson).toContain("J".repeat(80));
});

working("another plot of the same size needs a round, also on a newer base", async (work) => {
  onMain(work, { "n.ipynb": notebook("O".repeat(900), "x") });
  work.write("n.ipynb", notebook("P".repeat(900), "x"));
  work.commit();
  await work.approve();
  onMain(work, { "n.ipynb": `\n${notebook("O".repeat(900), "x")}` });
  expect(await work.json("gate")).toMatchObject({ code: 0 });
  work.edit("n.ipynb", "PPPP", "QQQQ");
  expect(await work.json("gate")).toMatchObject({ code: 6, unreviewed: ["n.ipynb"] });
});

for (const move of ["git mv old new", "mv old new"]) {
  working(`${move} of 600 files, and the deletion of 3 MB, are one small round`, async (work) => {
    const files = Array.from({ length: 600 }, (_, i) => [`old/${i % 9}/${i}.ts`, sourceLines(3, `f${i}`)]);
    onMain(work, { ...Object.fromEntries(files), "dump.sql": sourceLines(250_000) });
    work.sh(`${move}; rm dump.sql b.ts`);
    const { verdict, sent } = await work.review(IDLE);
    expect(verdict).toBe("clean");
    expect(sent).toEqual([expect.stringContaining('600 files moved, unchanged, from "old/" to "new/"')]);
    expect(sent[0]).toContain('"dump.sql": deleted, 250000 lines, not shown');
    expect(dataOf(sent[0]).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/a.ts", "+++ b/b.ts"]);
    expect(await work.json("gate")).toMatchObject({ code: 0 });
  });
}

working("one changed line in a huge file is refused, with the --exclude that would do", async (work) => {
  onMain(work, { "huge.txt": "a line\n".repeat(3_000_000) });
  work.sh("echo more >>huge.txt");
  expect((await work.review(IDLE)).error.next).toContain("--exclude huge.txt");
});
