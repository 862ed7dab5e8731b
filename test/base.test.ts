import { expect, test } from "bun:test";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Pacer } from "../src/base/pacer.ts";
import { looksSecret, secretGlobs } from "../src/base/secrets.ts";

test.each([
  [".env", true],
  [".env.local", true],
  [".env.test", true],
  [".env.t", true],
  ["prod.env", true],
  ["id_ed25519_work", true],
  ["secrets.yaml", true],
  ["service-account-1.json", true],
  [".env.ts", false],
  [".env.example", false],
  ["id_rsa.pub", false],
  ["secrets.py", false],
])("the review and the sandbox agree on whether %s is a secret", (name, isSecret) => {
  expect(looksSecret(`dir/${name}`)).toBe(isSecret);
  expect(secretGlobs().some((glob) => new Bun.Glob(glob).match(name))).toBe(isSecret);
});

test("a log that grows ends a pause even when no file event comes, as on macOS", async () => {
  const folder = mkdtempSync(join(tmpdir(), "cwc-pacer-"));
  const log = join(folder, "log");
  writeFileSync(log, "");
  // This clock never yields to the event loop, so no event can arrive.
  let now = 0;
  const clock = {
    now: () => now,
    async sleep(ms) {
      if (now < 1000 && now + ms >= 1000) appendFileSync(log, "end\n");
      now += ms;
    },
  };
  using pacer = new Pacer(clock, undefined);
  await pacer.pause(log, 0, () => false);
  await pacer.pause(log, 3000, () => true);
  rmSync(folder, { recursive: true });
  expect(now).toBeWithin(1000, 1050);
});
