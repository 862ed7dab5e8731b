import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { digest } from "../../src/base/text.ts";
import { followMessage } from "../../src/pane/observe/follower.ts";
import { RECORDED_VERSIONS, recordedLog } from "../support/recordings.ts";

test.each(RECORDED_VERSIONS)("%s: a compaction is our turn only if we asked for one", (version) => {
  const file = recordedLog(version);
  const bytes = readFileSync(file);
  const offset = bytes.lastIndexOf("\n", bytes.lastIndexOf('"task_started"')) + 1;
  const logged = (kind) => followMessage({ kind, file, offset, hash: digest("lost") })({});
  expect(logged("compact").turn).toMatchObject({ compacted: true });
  expect(logged("text")).toMatchObject({ turn: undefined, overtaken: true });
});
