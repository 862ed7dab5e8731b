import { expect, test } from "bun:test";
import { ROOT } from "../support/programs.ts";

test.concurrent("no finding is lost, and neither a verdict nor the gate passes a line that was not seen", async () => {
  const env = { PATH: process.env.PATH, HOME: "/nonexistent", GIT_CONFIG_NOSYSTEM: "1" };
  const child = Bun.spawn([process.execPath, `${ROOT}/scripts/lib/sequences.ts`, "60"], { env, stderr: "inherit" });
  expect(await child.stdout.text()).toMatch(/no promise was broken[\s\S]*gate passed/);
});
