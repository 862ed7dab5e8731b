// A store of format 2 opens whole: it shows what the executable that wrote it showed, and its loops go on.
import { expect } from "bun:test";
import { closing, finding, listing, statuses } from "../support/answers.ts";
import { loadReleasedStore, RELEASED_BRANCHES } from "../support/released-store.ts";
import { scenario } from "../support/rounds.ts";

/** The waiting round is collected from Codex's log, as there is no pane. */
const FROM_LOG = { realReviewer: true };

function released(name, branch, body) {
  scenario(name, (rig) => {
    const store = loadReleasedStore(rig);
    store.visit(branch);
    return body(rig, store);
  });
}

/** The finding of the round that waited gets its id only when it is collected, and no other branch has that id. */
function findingsOn(branch, printed) {
  const { findings } = printed[branch];
  if (findings.loop === null) return { ...findings, summary: expect.stringContaining("has no record") };
  const withNewId = (key, value) => (key === "id" && value === "F2" ? expect.stringMatching(/^F[67]$/) : value);
  return branch === "waiting" ? JSON.parse(JSON.stringify(findings), withNewId) : findings;
}

const mend = (rig, file) => rig.write(file, rig.read(file).replace("bug", "mended"));

released("the gate says on each branch what it said then, and writes nothing", "main", async (rig, store) => {
  const files = () => rig.sh("find .git/codex-pane -type f -exec cksum {} + | sort");
  const before = files();
  for (const branch of RELEASED_BRANCHES) {
    store.visit(branch);
    expect({ branch, ...(await rig.json("gate")) }).toMatchObject({ branch, ...store.printed[branch].gate });
  }
  expect(files()).toBe(before);
});

for (const branch of RELEASED_BRANCHES) {
  released(`findings prints on ${branch} what it printed then`, branch, async (rig, { printed }) => {
    expect(await rig.json("findings", FROM_LOG)).toMatchObject(findingsOn(branch, printed));
  });
}

released("a new round on one branch leaves the others as they were", "main", async (rig, { printed, visit }) => {
  rig.write("other.ts", "other();\n");
  rig.model.willRead(listing(finding("F1", { file: "other.ts" })));
  expect(await rig.json("review")).toMatchObject({ verdict: "needs-fixes", findings: [{ file: "other.ts" }] });
  const others = RELEASED_BRANCHES.filter((name) => name !== "main");
  // The gates come first, since `findings` on any branch collects the answer that waits.
  for (const branch of others) {
    visit(branch);
    expect({ branch, ...(await rig.json("gate")) }).toMatchObject({ branch, ...printed[branch].gate });
  }
  for (const branch of others) {
    visit(branch);
    expect({ branch, ...(await rig.json("findings", FROM_LOG)) }).toMatchObject({
      branch,
      ...findingsOn(branch, printed),
    });
  }
});

for (const [branch, files, ids, round] of [
  ["taken", ["taken.ts"], "F1", 3],
  ["stem", ["stem.ts"], "F1", 2],
  ["twig", ["stem.ts", "twig.ts"], "F1,F2", 3],
  ["detached", ["detached.ts"], "F1", 2],
  ["dirty", ["dirty.ts"], "F1", 2],
]) {
  released(`the loop on ${branch} goes on with its bare ids, to a passed gate`, branch, async (rig, { printed }) => {
    for (const file of files) mend(rig, file);
    rig.model.willRead(listing());
    const { loop } = printed[branch].findings;
    expect(await rig.json("review", "--fixed", ids)).toMatchObject({ verdict: "clean", round, loop, files });
    expect(rig.model.messages[0]).toContain(printed[branch].findings.findings[0].title);
    expect(await rig.json("gate")).toMatchObject({ code: 0 });
  });
}

released("a proof still binds, and the intent, a hold and an acceptance still stand", "open", async (rig) => {
  expect(await rig.ok("review", "--fixed", "F1")).toContain("The proof of F1 still fails");
  expect(rig.model.messages).toEqual([]);

  mend(rig, "open.ts");
  const held = finding("F2", { title: "Fault F2 of open", file: "open.ts", kind: "judgment", severity: "P3" });
  rig.model.willRead(listing(held));
  const third = await rig.json("review", "--fixed", "F1");
  expect(third).toMatchObject({ verdict: "clean-with-recorded-disagreements", round: 3 });
  expect(statuses(third)).toEqual({ F1: "fixed", F2: "held", F3: "fixed", F4: "accepted", F5: "withdrawn" });
  for (const said of ["Open the door", "Closing it", "One caller", "Next release"])
    expect(rig.model.messages[0]).toContain(said);
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
});

released("an abandoned finding is accepted by its bare id", "abandoned", async (rig) => {
  await rig.ok("review", "--accept", "F1=Known");
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
  expect(rig.model.messages).toEqual([]);
});

released("a plan's loop goes on with its bare id", "planned", async (rig) => {
  rig.write("plan.md", "Keep the cache.\n");
  rig.model.willRead(listing());
  expect(await rig.json("review", "--fixed", "F1")).toMatchObject({
    verdict: "clean",
    round: 2,
    scope: `the plan ${rig.repo}/plan.md`,
  });
});

released("approvals follow their content to another branch, and cover no more than it", "passed", async (rig) => {
  rig.sh("git checkout -qb squashed; git reset -q --soft main; git commit -qm all");
  expect(await rig.json("gate")).toMatchObject({ code: 0, covered: ["passed.ts"] });
  rig.sh("echo 'more();' >>passed.ts");
  expect(await rig.json("gate")).toMatchObject({ code: 6, unreviewed: ["passed.ts"] });
});

released("a loop follows its branch to a new name", "open", async (rig, { printed }) => {
  rig.sh("git branch -m renamed");
  expect(await rig.json("findings")).toMatchObject({ findings: printed.open.findings.findings });
});

released("the round that waited is collected, and its loop goes on", "waiting", async (rig) => {
  expect(statuses(await rig.json("findings", FROM_LOG))).toEqual({ F1: "fixed", F6: "open" });
  rig.write("waiting.ts", "waiting(again);\n");
  rig.model.willRead(closing({ F6: "fixed" }));
  expect(await rig.json("review", "--fixed", "F6")).toMatchObject({ verdict: "clean", round: 3 });
  expect(await rig.json("gate")).toMatchObject({ code: 0 });
});
