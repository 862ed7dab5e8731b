import { expect, test } from "bun:test";
import { ROOT } from "./support/programs.ts";

test.each(["--help", "0"])("the soak refuses %s, with which no round would be played", (rounds) => {
  const { exitCode, stderr } = Bun.spawnSync([process.execPath, `${ROOT}/scripts/lib/soak.ts`, rounds], { env: {} });
  expect(exitCode).toBe(2);
  expect(stderr.toString()).toStartWith("Usage:");
});
