// What a kill leaves of Codex's Linux sandbox, if it falls while bwrap's child waits for its parent's go-ahead.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { finding, listing } from "../support/answers.ts";
import { bwrapBinary, codexBinary, PINNED_CODEX } from "../support/programs.ts";
import { reviewing } from "../support/scenario.ts";

const LINUX = { skip: process.platform !== "linux", codex: codexBinary(PINNED_CODEX) };
const BWRAP = bwrapBinary();
const BUG = finding("F1", { repro: { command: "! grep changed a.ts # held", shows: "changed" } });

/** The real bwrap, which Codex takes from PATH. `holdNext` makes that instant last, for one call that has these words. */
function wrapSandbox(rig) {
  rig.sh("mkfifo never; touch words", rig.root);
  const hold = `--info-fd 8 --userns-block-fd 9 "$@" 8>${rig.root}/held 9<>${rig.root}/never`;
  const script = `#!/bin/sh
read -r words <${rig.root}/words &&
  case "$*" in *"$words"*) [ -e ${rig.root}/held ] || exec ${BWRAP} ${hold} ;; esac
exec ${BWRAP} "$@"
`;
  rig.write(`${rig.root}/bin/bwrap`, script, 0o755);
  return { holdNext: (words) => rig.write(`${rig.root}/words`, `${words}\n`) };
}

/** Runs `body` with questions about the held child. */
async function withHeldChild(rig, body) {
  const info = `${rig.root}/held`;
  const pid = await rig.until(() => existsSync(info) && /"child-pid": (\d+)/.exec(rig.read(info))?.[1]);
  const parent = rig.sh(`ps -o ppid= -p ${pid}`).trim();
  const group = rig.sh(`ps -o pgid= -p ${pid}`).trim();
  const hasLivingGroup = () => new RegExp(`^ *${group} +[^Z ]`, "m").test(rig.sh("ps -A -o pgid= -o stat="));
  try {
    await body({
      lives: () => rig.isLiving(pid),
      hasLivingGroup,
      untilOrphaned: () => rig.until(() => !rig.isLiving(parent)),
    });
  } finally {
    if (rig.isLiving(pid)) process.kill(Number(pid), "SIGKILL");
  }
}

/** Before each sandbox, Codex tries one out that only runs `true`. */
const SANDBOXES = { sandbox: "# held", "trial sandbox": "bin/true" };

async function startHeld(rig, words) {
  const { holdNext } = wrapSandbox(rig);
  const { pane } = await rig.json("ask", "hello");
  holdNext(words);
  rig.model.will({ run: "true # held" }).will("ok");
  // A turn that is held before it starts keeps `send` waiting.
  rig.type(pane, "go", "Enter");
  return pane;
}

const AFTER_A_KILL = {
  "a new pane": [(rig) => rig.killServer(), "ensure"],
  "a relaunch": [(rig, pane) => rig.killCodex(pane), "ensure"],
  cleanup: [(rig, pane) => rig.killCodex(pane), "cleanup"],
};
for (const [sandbox, words] of Object.entries(SANDBOXES)) {
  for (const [name, [kill, command]] of Object.entries(AFTER_A_KILL)) {
    reviewing(`${name} ends what a killed Codex left of its ${sandbox}`, LINUX, async (rig) => {
      const pane = await startHeld(rig, words);
      await withHeldChild(rig, async (child) => {
        const codex = rig.format(pane, "#{pane_pid}");
        await kill(rig, pane);
        await child.untilOrphaned();
        await rig.until(() => !rig.isLiving(codex));
        expect(child.lives()).toBe(true);
        await rig.ok(command);
        await rig.until(() => !child.hasLivingGroup());
      });
    });
  }

  reviewing(`a ${sandbox} that is starting is left alone`, LINUX, async (rig) => {
    await startHeld(rig, words);
    await withHeldChild(rig, async (child) => {
      const other = rig.makeRepo("other");
      await rig.ok("ensure", "--repo", other);
      await rig.ok("cleanup", "--repo", other);
      expect(child.lives()).toBe(true);
    });
  });
}

reviewing("a proof ends what a killed call left of the one before", LINUX, async (rig) => {
  wrapSandbox(rig).holdNext("# held");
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
