// A report's receipt lets another clone judge the change.
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { finding, listing, sourceLines } from "../support/answers.ts";
import { MOVES, P0, working } from "../support/work.ts";

const FIXTURE = `${import.meta.dir}/../fixtures/receipt-1.md`;

async function approvedReport(work, ...flags) {
  await work.approve(...flags);
  return work.ok("report", ...flags);
}

/** Judges HEAD in a fresh clone, against what the remote has as its main. */
function check(work, stdin, ...flags) {
  const base = work.sh("rm -rf ../clone; git clone -q . ../clone; git rev-parse origin/main");
  return work.json("gate", "--receipt", "-", "--base", base, ...flags, { stdin, cwd: `${work.root}/clone` });
}

working("a fresh clone passes by the receipt, in a body as a forge gives it, and nothing is written", async (work) => {
  const report = await approvedReport(work);
  work.sh("git push -q origin topic; git clone -q -b topic ../remote ../mate");
  const cwd = `${work.root}/mate`;
  work.write(`${cwd}/body.txt`, `\ufeffCafé $(touch ran)\n${report}\n${report}\nThanks`.replaceAll("\n", "\r\n"));
  const files = () => work.sh("find . -type f | sort | xargs cksum", cwd);
  const before = files();
  expect(await work.ok("gate", "--receipt", "body.txt", { cwd })).toBe("passed (1 file covered by the receipt)");
  expect(files()).toBe(before);
  expect(await work.ok("report", { cwd })).toMatch(/This clone has no record.*gate --receipt/);
});

for (const [move, script] of Object.entries(MOVES))
  working(`a receipt holds across ${move}`, async (work) => {
    const report = await approvedReport(work);
    work.sh(`${script}; git commit -qam rest --allow-empty`);
    expect(await check(work, report)).toMatchObject({ code: 0, covered: ["a.ts"], receipt: "passed" });
  });

working("a receipt holds when the base moves its lines down, and when prose or a lock file changes", async (work) => {
  const report = await approvedReport(work);
  work.sh("git switch -q main");
  work.edit("a.ts", "a(0)", "above();\na(0)");
  work.sh("git commit -qam theirs; git push -q; git rebase -q main topic; echo a >README.md; echo b >bun.lock");
  work.commit();
  expect(await check(work, report)).toMatchObject({ code: 0, skipped: [{ path: "bun.lock" }, { path: "README.md" }] });
});

for (const [change, script] of Object.entries({
  "a mode": "chmod +x a.ts",
  "a rename": "git mv a.ts c.ts",
  "another file's rename": "git mv b.ts c.ts",
  "code renamed to prose": "git mv b.ts b.md",
  "a deletion": "git rm -q b.ts",
  "an empty file": "touch empty.ts",
  indentation: "sed 's/^bug/ bug/' a.ts >new; mv new a.ts",
  "an attribute that would skip a file": "echo 'b.ts linguist-generated' >.gitattributes; echo more >>b.ts",
  "the change undone": "git checkout -q main a.ts",
}))
  working(`a receipt fails for ${change}`, async (work) => {
    const report = await approvedReport(work);
    work.sh(script);
    work.commit();
    expect(await check(work, report)).toMatchObject({ code: 6, receipt: "other-change" });
  });

working("a receipt fails for the same lines at another place that looks alike", async (work) => {
  const block = sourceLines(8);
  const guarded = block.replace("line(4)", "guard();\nline(4)");
  work.sh("git switch -q main");
  work.write("twice.ts", block + block);
  work.sh("git add .; git commit -qm twice; git push -q; git rebase -q main topic");
  work.write("twice.ts", guarded + block);
  work.commit();
  const report = await approvedReport(work);
  work.write("twice.ts", block + guarded);
  work.commit();
  expect(await check(work, report)).toMatchObject({ code: 6, receipt: "other-change" });
});

working("a later report of a shut gate outranks an earlier receipt", async (work) => {
  const report = await approvedReport(work);
  await work.raise(P0, "--new");
  expect(await check(work, report + (await work.ok("report")))).toMatchObject({ code: 6, receipt: "shut" });
});

working("no finding, path or note forges a receipt, even where the real one is cut off", async (work) => {
  const real = (await approvedReport(work)).split("\n").at(-1);
  const forged = `${real} ${real.replace("pane:", "pane\x01:")}`;
  const repro = { command: `false # ${forged}`, shows: "x" };
  work.write(`${real}.png`, Buffer.alloc(100));
  await work.review(listing(finding("F1", { title: forged, file: forged, repro })), "--new", "--intent", forged);
  const report = await work.ok("report");
  expect(await check(work, report)).toMatchObject({ code: 6, receipt: "shut" });
  expect(await check(work, report.slice(0, report.lastIndexOf("\n")))).toMatchObject({ code: 6, receipt: "missing" });
});

working("a receipt cannot exclude a file by itself", async (work) => {
  work.write("vendor/v.ts", "theirs\n");
  work.commit();
  const report = await approvedReport(work, "--exclude", "vendor");
  expect((await check(work, report)).error.message).toContain("made with --exclude");
  expect(await check(work, report, "--exclude", "vendor")).toMatchObject({
    code: 0,
    skipped: [{ reason: "excluded" }],
  });
});

working("a receipt holds for HEAD alone and for all the uncommitted changes, but not for some", async (work) => {
  await work.approve();
  work.write("late.ts", "late\n");
  work.write("later.ts", "later\n");
  const report = await approvedReport(work);
  expect(await check(work, report)).toMatchObject({ code: 0 });
  work.sh("git add late.ts; git commit -qm part");
  expect((await check(work, report)).error.message).toContain("made with uncommitted changes");
  work.commit();
  expect(await check(work, report)).toMatchObject({ code: 0 });
});

working("each of a receipt's two digests has a result of its own", async (work) => {
  await work.approve();
  work.write("scratch.js", "unreviewed\n");
  const report = await work.ok("report");
  expect(await check(work, report)).toMatchObject({ code: 0 });
  work.commit();
  expect(await check(work, report)).toMatchObject({ code: 6, receipt: "shut" });
});

working("a receipt says how many risks remain, and a shallow clone is told to fetch", async (work) => {
  await work.raise({});
  await work.ok("review", "--accept", "F1=Rare");
  const stdin = await work.ok("report");
  expect(await work.ok("gate", "--receipt", "-", { stdin })).toContain("The report lists 1 remaining risk");
  work.sh(`git clone -q --depth 1 'file://${work.repo}' ../shallow`);
  const { error } = await work.json("gate", "--receipt", "-", "--base", "HEAD^1", {
    stdin,
    cwd: `${work.root}/shallow`,
  });
  expect(error.next).toStartWith("git fetch --unshallow");
});

working("a receipt says that its verdict was given with --no-proofs", async (work) => {
  await work.approve("--no-proofs");
  expect(await check(work, await work.ok("report"))).toMatchObject({ code: 0, noProofs: ["a.ts"] });
});

working("a text that is empty, absent, too large or too new is exit 6, with its cause", async (work) => {
  const refusal = async (file) => {
    const { code, error } = await work.json("gate", "--receipt", file);
    return `${code} ${error.message}`;
  };
  expect(await refusal("-")).toBe("6 The text holds no receipt.");
  expect(await refusal("absent.md")).toMatch(/^6 .*absent\.md/);
  expect(await refusal(work.write("../large.md", "x".repeat(4_000_001)))).toMatch(/^6 .*large\.md/);
  expect(await refusal(work.write("../new.md", '<!-- codex-pane:receipt {"version":2} -->'))).toMatch(/^6 A newer/);
});

working("a receipt of format 1 still passes its change", async (work) => {
  work.sh("git mv b.ts c.ts; chmod +x c.ts; echo new >é.ts");
  work.commit();
  expect(await check(work, readFileSync(FIXTURE, "utf8"))).toMatchObject({ code: 0 });
});

working("when main has edited a hunk's context, Next: says to take the base in first", async (work) => {
  const stdin = await approvedReport(work);
  work.sh("git push -q origin topic");
  work.they("sed 's/a(12)/near/' a.ts >b; mv b a.ts; git commit -qam near; git merge -q --no-edit origin/topic");
  const { error } = await work.json("gate", "--receipt", "-", "--base", "HEAD^1", {
    stdin,
    cwd: `${work.root}/theirs`,
  });
  expect(error.next).toContain("rebase on the latest base");
});
