// What a kill leaves of Codex's Linux sandbox, if it falls while bwrap's child waits for its parent's go-ahead.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { bwrapBinary, codexBinary, PINNED_CODEX } from "../support/programs.ts";
import { reviewing } from "../support/scenario.ts";

const LINUX = { skip: process.platform !== "linux", codex: codexBinary(PINNED_CODEX) };
const BWRAP = bwrapBinary();
const BUG = finding("F1", { repro: { command: "! grep changed a.ts # held", shows: "changed" } });

/** The real bwrap, which Codex takes from PATH. For the first command that says "# held", that instant lasts. */
function holdSandbox(rig) {
  rig.sh("mkfifo never", rig.root);
  const hold = `--info-fd 8 --userns-block-fd 9 "$@" 8>${rig.root}/held 9<>${rig.root}/never`;
  const script = `case "$*" in *"# held"*) [ -e ${rig.root}/held ] || exec ${BWRAP} ${hold} ;; esac\nexec ${BWRAP} "$@"`;
  rig.write(`${rig.root}/bin/bwrap`, `#!/bin/sh\n${script}\n`, 0o755);
}

/** Runs `body` with a question: whether the held child lives. */
async function withHeldChild(rig, body) {
  const info = `${rig.root}/held`;
  const pid = await rig.until(() => existsSync(info) && /"child-pid": (\d+)/.exec(rig.read(info))?.[1]);
  const column = (name, of) => rig.sh(`ps -o ${name}= -p ${of} || true`).trim();
  const lives = (of) => /^[^Z]/.test(column("stat", of));
  const parent = column("ppid", pid);
  try {
    await body({ lives: () => lives(pid), untilOrphaned: () => rig.until(() => !lives(parent)) });
  } finally {
    if (lives(pid)) process.kill(Number(pid), "SIGKILL");
  }
}

async function startHeldCommand(rig) {
  holdSandbox(rig);
  const pane = await rig.ok("ensure");
  rig.model.will({ run: "true # held" }).will("ok");
  await rig.ok("send", pane, "go");
  return pane;
}

const AFTER_A_KILL = {
  "a new pane": [(rig) => rig.killServer(), "ensure"],
  "a relaunch": [(rig, pane) => rig.killCodex(pane), "ensure"],
  cleanup: [(rig, pane) => rig.killCodex(pane), "cleanup"],
};
for (const [name, [kill, command]] of Object.entries(AFTER_A_KILL)) {
  reviewing(`${name} ends what a killed Codex left of its sandbox`, LINUX, async (rig) => {
    const pane = await startHeldCommand(rig);
    await withHeldChild(rig, async (child) => {
      await kill(rig, pane);
      await child.untilOrphaned();
      expect(child.lives()).toBe(true);
      await rig.ok(command);
      await rig.until(() => !child.lives());
    });
  });
}

reviewing("a proof ends what a killed call left of the one before", LINUX, async (rig) => {
  holdSandbox(rig);
  rig.model.willRead(listing(BUG));
  const killed = rig.cli("review");
  await withHeldChild(rig, async (child) => {
    killed.child.kill("SIGKILL");
    await child.untilOrphaned();
    expect(child.lives()).toBe(true);
    expect(await rig.json("review")).toMatchObject({ code: 0, findings: [{ status: "open", proof: BUG.repro }] });
    await rig.until(() => !child.lives());
  });
});

reviewing("a sandbox that is starting is left alone", LINUX, async (rig) => {
  await startHeldCommand(rig);
  await withHeldChild(rig, async (child) => {
    const other = rig.makeRepo("other");
    await rig.ok("ensure", "--repo", other);
    await rig.ok("cleanup", "--repo", other);
    expect(child.lives()).toBe(true);
  });
});
