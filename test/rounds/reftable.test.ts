// Git 2.45 added the reftable format. `scripts/matrix` runs this file with a newer git than the machine may have.
import { expect, spyOn, test } from "bun:test";
import { FastRig } from "../support/fast-rig.ts";
import { TIMEOUT_MS } from "../support/rounds.ts";

const git = process.env.CODEX_PANE_TEST_GIT;

for (const command of ["cherry-pick", "revert"]) {
  test.skipIf(!git).serial(
    `in mid-${command} in a reftable repository, the gate says to finish that first`,
    async () => {
      using rig = new FastRig();
      // Bun looks for programs on the PATH that this process started with.
      using _which = spyOn(Bun, "which").mockReturnValue(git);
      rig.sh(`git init -qb main --ref-format=reftable ../table; cd ../table; echo one >a.ts; git add .; git commit -qm one
        echo two >a.ts; git commit -qam two; git switch -qc topic main~; echo three >a.ts; git commit -qam three
        ! git ${command} main; git checkout -q main~ a.ts`);
      const { code, error } = await rig.json("gate", { cwd: `${rig.root}/table` });
      expect(code).toBe(6);
      expect(error.next).toStartWith(`git ${command} --continue`);
    },
    TIMEOUT_MS,
  );
}
