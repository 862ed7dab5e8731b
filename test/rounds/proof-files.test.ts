// Proofs that are files: how they are frozen, run, refused and handed to the author.
import { expect } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { closing, finding, listing } from "../support/answers.ts";
import { proofsOf, proved, writeProof } from "../support/proofs.ts";
import { reviewing } from "../support/rounds.ts";

/** Like a real runner, it exits 0 when no test has the name that it is given. */
const RUNNER = 'case $1 in one) ! grep -q changed a.ts || { echo "FAILED one"; exit 1; } ;; esac\n';
const ONE = proved("F1", "sh test/proofs.sh one", "FAILED one");

function raiseWith(rig, run, ...findings) {
  rig.model.will({ run }).will(listing(...findings));
  return rig.json("review");
}

const raiseOne = (rig, ...more) => raiseWith(rig, writeProof("test/proofs.sh", RUNNER), ONE, ...more);

async function applyPatch(rig) {
  rig.write("../proofs.patch", (await rig.cli("findings", "--patch")).stdout);
  rig.sh("git apply ../proofs.patch");
}

reviewing("a proof runs with its frozen files, whatever a later round or the author has at that path", async (rig) => {
  expect(proofsOf(await raiseOne(rig))).toEqual(["reproduced"]);
  expect(existsSync(`${rig.repo}/test`)).toBe(false);

  rig.model
    .will({ run: writeProof("test/proofs.sh", ":\n") })
    .will(closing({ F1: "fixed" }, proved("F2", "sh test/proofs.sh two")));
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", findings: [{ status: "open" }, {}] });
  rig.write("test/proofs.sh", "exit 0\n");
  expect(await rig.ok("review", "--fixed", "F1")).toContain("The proof of F1 still fails");
});

reviewing("the patch applies, brings an older copy up to date, and is then empty", async (rig) => {
  await raiseOne(rig);
  await applyPatch(rig);
  expect(rig.read("test/proofs.sh")).toBe(RUNNER);

  const newer = `${RUNNER}# more\n`;
  rig.model.will({ run: writeProof("test/proofs.sh", newer) }).will(listing(ONE));
  expect(proofsOf(await rig.json("review"))).toEqual(["reproduced"]);
  await applyPatch(rig);
  expect(rig.read("test/proofs.sh")).toBe(newer);
  expect(await rig.json("findings", "--patch")).toMatchObject({ patch: "", files: ["test/proofs.sh"] });
});

reviewing("the patch keeps bytes, modes and names as they are, and prints no control character", async (rig) => {
  const run = `cd "$CODEX_PANE_PROOFS"; printf 'a\\r\\n\\033\\377' >'é b.bin'; printf 'false' >run; chmod +x run`;
  await raiseWith(rig, run, proved("F1", "./run"));
  await applyPatch(rig);
  expect(readFileSync(`${rig.repo}/é b.bin`, "latin1")).toBe("a\r\n\x1b\xff");
  expect(rig.sh("test -x run && cat run")).toBe("false");
});

reviewing("the folder starts with the work's files in a later round, and empty for new work", async (rig) => {
  const list = { run: `ls -R "$CODEX_PANE_PROOFS" >'${rig.root}/listed'` };
  rig.sh("git switch -qc one");
  await raiseOne(rig);
  rig.sh("git commit -qam one; git switch -qc two main; echo other >b.ts");
  rig.model.will(list).will(listing());
  await rig.ok("review");
  expect(rig.read("../listed")).not.toContain("proofs.sh");
  expect((await rig.json("findings", "--patch")).files).toEqual([]);

  rig.sh("rm b.ts; git switch -q one");
  rig.model.will(list).will(listing(ONE));
  await rig.ok("review");
  expect(rig.read("../listed")).toContain("proofs.sh");
});

for (const [what, run, reason] of [
  ["would replace a file of the checkout", writeProof("a.ts", "x"), "would replace"],
  [
    "lies beneath a link of the checkout",
    `ln -s .. up; echo up >>.git/info/exclude; ${writeProof("up/x", "x")}`,
    "would replace",
  ],
  ["lies in .git", writeProof("sub/.GIT/hooks/pre-push", "x"), "not allowed"],
  ["is too large", 'head -c 600000 /dev/zero >"$CODEX_PANE_PROOFS/big"', "limit of 200 files and folders, or 500 KB"],
  ["is one of too many", 'cd "$CODEX_PANE_PROOFS"; touch $(seq 300)', "limit"],
]) {
  reviewing(`a proof file that ${what} is refused, and its finding is kept`, async (rig) => {
    expect(await raiseWith(rig, run, ONE)).toMatchObject({
      verdict: "needs-fixes",
      findings: [{ status: "open", proof: { status: "inconclusive", reason: expect.stringContaining(reason) } }],
    });
    expect(rig.proofs).toEqual([]);
    expect((await rig.json("findings", "--patch")).files).toEqual([]);
  });
}

for (const [what, run] of [
  ["to a file", 'ln -s "$HOME/private/key" "$CODEX_PANE_PROOFS/x"'],
  ["to a folder", 'ln -s "$HOME/private" "$CODEX_PANE_PROOFS/x"'],
  ["in the folder's own place", 'rmdir "$CODEX_PANE_PROOFS"; ln -s "$HOME/private" "$CODEX_PANE_PROOFS"'],
  ["that is a hard one", 'ln "$HOME/private/key" "$CODEX_PANE_PROOFS/x"; mkfifo "$CODEX_PANE_PROOFS/pipe"'],
]) {
  reviewing(`a link ${what} is not followed`, async (rig) => {
    rig.write(`${rig.home}/private/key`, "made-up secret\n");
    expect((await raiseWith(rig, run, ONE)).verdict).toBe("needs-fixes");
    expect((await rig.json("findings", "--patch")).files).toEqual([]);
  });
}

reviewing(
  "a finding that is listed again brings a new proof and title, and keeps its first description",
  async (rig) => {
    await raiseOne(rig);
    rig.write("a.ts", "half\n");
    const rest = { ...proved("F1", "! grep half a.ts", "half"), title: "What is left", failure: "Half remains" };
    rig.model.will(listing(rest));
    expect((await rig.json("review", "--fixed", "F1")).findings).toMatchObject([
      {
        title: "What is left",
        failure: "How F1 fails",
        reply: "Half remains",
        proof: { ...rest.repro, status: "reproduced" },
      },
    ]);

    expect(await rig.ok("findings")).toContain("Still listed: in spite of the fix");

    for (const text of ["half\n", "changed\n"]) {
      rig.write("a.ts", text);
      expect(await rig.ok("review", "--fixed", "F1")).toContain("The proof of F1 still fails");
    }
    rig.write("a.ts", "mended\n");
    rig.model.will(listing());
    expect((await rig.json("review", "--fixed", "F1")).verdict).toBe("clean");
  },
);

reviewing("a flaky proof that passes once closes nothing, with no edit and no word from the reviewer", async (rig) => {
  await raiseWith(rig, ":", proved("F1", "test -e ../lucky || { echo changed; false; }"));
  rig.write("../lucky", "");
  rig.model.will(listing()).will(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({
    verdict: "needs-fixes",
    findings: [{ status: "open" }],
  });
});

const many = (count) => Array.from({ length: count }, (_, i) => proved(`F${i + 1}`, `! grep changed a.ts # ${i}`));

reviewing("all of 23 proofs are run", async (rig) => {
  expect(proofsOf(await raiseWith(rig, ":", ...many(23)))).toEqual(Array(23).fill("reproduced"));
});

for (const [what, between, runs] of [
  ["goes on from there when it is repeated", () => {}, 3],
  ["starts again once a file has changed", (rig) => rig.write("b.ts", "new\n"), 8],
]) {
  reviewing(`a call that times out among its proofs ${what}`, async (rig) => {
    await raiseWith(rig, ":", ...many(8));
    rig.write("a.ts", "mended\n");
    const { runProof } = rig;
    rig.runProof = async (command, limits) =>
      /[567]$/.test(command) ? { is: "timed-out", output: "" } : runProof(command, limits);
    const call = ["review", "--fixed", "F1,F2,F3,F4,F5,F6,F7,F8", "--timeout", "19"];
    expect(await rig.json(...call)).toMatchObject({ code: 3, error: { next: expect.stringMatching(/--timeout 19$/) } });

    between(rig);
    Object.assign(rig, { runProof, proofs: [] });
    rig.model.will(listing());
    expect((await rig.json(...call)).verdict).toBe("clean");
    expect(rig.proofs).toHaveLength(runs);
  });
}

reviewing("a later brief quotes a failing here-document as written, and leaves a passing proof out", async (rig) => {
  const command = "cat <<'EOF'\nchanged\n  twice\nEOF\nfalse";
  await raiseWith(rig, ":", proved("F1", command), proved("F2", "! grep changed a.ts"));
  rig.write("a.ts", "mended\n");
  rig.model.will(listing(proved("F1", command)));
  await rig.ok("review", "--fixed", "F2");
  expect(rig.model.messages[1]).toContain(`\n${command}\n`);
  expect(rig.model.messages[1]).not.toContain("! grep");
});

reviewing("a plan's finding keeps its id when the code's round lists it again", async (rig) => {
  rig.write("../plan.md", "A plan.\n");
  rig.model
    .will(listing(finding("F1", { file: `${rig.root}/plan.md` })))
    .will(listing(finding("F1", { title: "In the code" })));
  await rig.ok("review", "--plan", "../plan.md");
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", findings: [{ id: "F1", file: "a.ts" }] });
  expect(await rig.json("gate")).toMatchObject({ code: 6, findings: [{ id: "F1" }] });
});

reviewing("after a rebase, the brief lists the base's new commits that touch the change's files", async (rig) => {
  rig.sh(
    "git stash -q; seq 30 >c.ts; git add .; git commit -qm c; git switch -qc topic; echo end >>c.ts; git commit -qam mine",
  );
  rig.model.will(listing(finding("F1", { file: "c.ts" }))).will(listing(finding("F1", { file: "c.ts" })));
  await rig.ok("review");
  rig.sh(`git switch -q main; sed -i.bak 1d c.ts; rm c.ts.bak; git commit -qam 'Drop the first line'
    echo x >d.ts; git add .; git commit -qm Elsewhere; git rebase -q main topic`);
  await rig.ok("review");
  expect(rig.model.messages[1]).toContain("Drop the first line");
  expect(rig.model.messages[1]).not.toContain("Elsewhere");
});
