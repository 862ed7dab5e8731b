// Ways by which a checkout or a model could reach beyond the sandbox.
import { expect } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { listing } from "../support/answers.ts";
import { withProofs } from "../support/in-copy.ts";
import { reviewing } from "../support/scenario.ts";

reviewing("a .codex/config.toml that appears later widens the sandbox of no turn and no proof", async (rig) => {
  const outside = `${rig.root}/outside`;
  mkdirSync(outside);
  const { pane } = await rig.json("ask", "hello");
  rig.write(".codex/config.toml", `[permissions.codex-pane.filesystem]\n"${outside}" = "write"\n`);

  rig.model.will({ run: `touch ${outside}/by-send` }).will("Done.");
  await rig.ok("send", pane, "go");
  await rig.ok("wait", pane);
  expect(existsSync(`${outside}/by-send`)).toBe(false);

  rig.model.willRead(listing(...withProofs([`touch ${outside}/by-proof; echo ran; false`, "ran"])));
  expect((await rig.json("review")).findings[0].proof.status).toBe("reproduced");
  expect(existsSync(`${outside}/by-proof`)).toBe(false);
});
