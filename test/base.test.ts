import { expect, test } from "bun:test";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Pacer } from "../src/base/pacer.ts";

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
