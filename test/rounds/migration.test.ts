// The way from a store of format 2 to the one ledger: kills, other callers, and ids that meet.
import { expect } from "bun:test";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { closing } from "../support/answers.ts";
import { loadReleasedStore } from "../support/released-store.ts";
import { scenario } from "../support/rounds.ts";

const STORE = ".git/codex-pane";
const migrate = (rig) => rig.ok("review", "--dry-run");
const stepsOf = (rig) => readdirSync(`${rig.repo}/${STORE}/ledger`).sort();
const eventsOf = (rig) => stepsOf(rig).flatMap((name) => JSON.parse(rig.read(`${STORE}/ledger/${name}`)).events);

function onOpenBranch(name, body) {
  scenario(name, (rig) => {
    const store = loadReleasedStore(rig);
    store.visit("open");
    return body(rig, store);
  });
}

onOpenBranch("afterwards, the release that wrote the store can neither read nor write a journal", async (rig) => {
  const journals = rig.sh(`cd ${STORE}/branches; cksum */events/*`);
  await migrate(rig);
  expect(() => readFileSync(`${rig.repo}/${STORE}/branches/any/events/000001.json`)).toThrow("ENOTDIR");
  expect(rig.sh(`cd ${STORE}/format-2-*; cksum */events/*`)).toBe(journals);
});

onOpenBranch("a kill at any step loses nothing, and the next call takes over the rest", async (rig, { printed }) => {
  cpSync(`${rig.repo}/${STORE}`, `${rig.root}/old`, { recursive: true });
  await migrate(rig);
  const [steps, events, aside] = [stepsOf(rig), eventsOf(rig), rig.sh(`cd ${STORE}; ls -d format-2-*`)];
  rig.sh(`mv ${STORE} ../new`);
  for (const written of [0, 1, steps.length >> 1, steps.length - 1]) {
    rig.sh(`rm -rf ${STORE}; cp -R ../old ${STORE}; mv ${STORE}/branches ${STORE}/${aside}`);
    for (const name of steps.slice(0, written))
      cpSync(`${rig.root}/new/ledger/${name}`, `${rig.repo}/${STORE}/ledger/${name}`);
    expect(await rig.json("gate")).toMatchObject(printed.open.gate);
    await migrate(rig);
    expect(eventsOf(rig)).toEqual(events);
    expect(await rig.json("findings")).toMatchObject(printed.open.findings);
  }
});

onOpenBranch("without its index the ledger says the same", async (rig, { printed }) => {
  await migrate(rig);
  for (const damage of [`echo '{}' >${STORE}/index-4`, `rm ${STORE}/index-4`]) {
    rig.sh(damage);
    expect(await rig.json("findings")).toMatchObject(printed.open.findings);
  }
});

onOpenBranch("a damaged journal is named, and is not taken over in part", async (rig) => {
  const file = rig.sh(`grep -l 'Fault F1 of open' ${STORE}/branches/*/events/* | head -n 1`);
  rig.write(file, "");
  for (const command of ["gate", "review", "gate"]) {
    const { error } = await rig.json(command);
    expect(error).toMatchObject({
      code: "environment",
      message: expect.stringContaining(file.split("/").slice(-3).join("/")),
    });
  }
});

onOpenBranch(
  "where two stored F1 meet, the bare id is refused, and LOOP/F1 names one",
  async (rig, { printed, visit }) => {
    visit("taken");
    rig.sh("git merge -q --no-edit stem");
    const [taken, stem] = ["taken", "stem"].map((branch) => `${printed[branch].findings.loop}/F1`);
    const { error } = await rig.json("review", "--fixed", "F1");
    expect(error).toMatchObject({ code: "usage", message: expect.stringContaining(taken) });

    const shut = await rig.json("gate");
    expect(shut.findings.filter(({ id }) => id === "F1")).toHaveLength(2);
    await rig.ok("review", "--dry-run", "--accept", `${stem}=Known`);
    rig.sh("sed -i.old s/bug/mended/ taken.ts stem.ts; rm *.old");
    rig.model.willRead(closing({ [taken]: "fixed" }));
    expect((await rig.follow(shut.error.next)).stdout).toStartWith("clean");
    expect(rig.model.messages[0]).toContain(taken.toUpperCase());
    expect(await rig.json("gate")).toMatchObject({ code: 0 });
  },
);
