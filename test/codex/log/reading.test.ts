import { afterAll, expect, test } from "bun:test";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { classifyError } from "../../../src/codex/errors.ts";
import { turnsBackwards } from "../../../src/codex/log/history.ts";
import { LogTail } from "../../../src/codex/log/tail.ts";
import { answerOf, tokensOf } from "../../../src/codex/log/turn.ts";
import { IMITATION } from "../../support/answers.ts";
import { forAll } from "../../support/property.ts";
import { RECORDED_VERSIONS, recordedLog } from "../../support/recordings.ts";

const folder = mkdtempSync(join(tmpdir(), "cwc-log-"));
const scratch = join(folder, "log.jsonl");
afterAll(() => rmSync(folder, { recursive: true }));

function turnsOf(file) {
  const tail = new LogTail(file, 0);
  tail.readOn();
  return tail.turns;
}

function turnOf(...payloads) {
  const events = [{ type: "turn_started", turn_id: "t" }, ...payloads];
  writeFileSync(scratch, events.map((payload) => `${JSON.stringify({ type: "event_msg", payload })}\n`).join(""));
  return turnsOf(scratch)[0];
}

for (const version of RECORDED_VERSIONS) {
  const whole = turnsOf(recordedLog(version));
  const bytes = readFileSync(recordedLog(version));

  test(`${version}: the recorded conversation, read forwards and backwards`, () => {
    const [answered, imitation, auth, limit, failed, interrupted, native, compaction] = whole;
    expect(answered).toMatchObject({ messages: ["answered"], model: "scripted", sandbox: "read-only" });
    expect([answerOf(answered), tokensOf(answered)]).toEqual(["Fine, é.", { input: 200, cached: 80, output: 20 }]);
    expect(answerOf(imitation)).toBe(IMITATION);
    expect([auth, limit, failed, interrupted].map(answerOf)).toEqual([undefined, undefined, undefined, undefined]);
    expect(interrupted.state).toBe("aborted");
    expect(native.native.result.findings).toMatchObject([{ title: "Off by one", priority: 1, line: 1 }]);
    expect(compaction).toMatchObject({ state: "completed", compacted: true, messages: [] });
    expect([...turnsBackwards(recordedLog(version))].reverse()).toEqual(whole);
  });

  test(`${version}: a log that is cut anywhere never gives part of an answer, and comes to the same`, async () => {
    await forAll(fc.array(fc.nat(bytes.length), { maxLength: 4 }), (cuts) => {
      writeFileSync(scratch, "");
      const tail = new LogTail(scratch, 0);
      let written = 0;
      for (const cut of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
        appendFileSync(scratch, bytes.subarray(written, cut));
        written = cut;
        tail.readOn();
        for (const turns of [tail.turns, [...turnsBackwards(scratch)].reverse()]) {
          const ended = turns.filter(({ state }) => state !== "running");
          expect(ended).toEqual(whole.slice(0, ended.length));
        }
      }
      expect(tail.turns).toEqual(whole);
    });
  });
}

test("a line longer than several reads is whole in both directions", () => {
  const answer = "字é".repeat(200_000);
  expect(answerOf(turnOf({ type: "turn_complete", last_agent_message: answer })) === answer).toBe(true);
  expect([...turnsBackwards(scratch)].map(answerOf)[0] === answer).toBe(true);
});

test("a plan is an answer, and a last message beside an error is none", () => {
  const plan = { type: "item_completed", item: { type: "Plan", text: "1. Do it" } };
  expect(answerOf(turnOf(plan, { type: "turn_complete", last_agent_message: null }))).toBe("1. Do it");
  expect(
    answerOf(turnOf(plan, { type: "turn_complete", last_agent_message: "x", error: { message: "lost" } })),
  ).toBeUndefined();
});

test.each([
  ["usage_limit_exceeded", "usage-limit", false],
  ["workspace_spend_limit_exceeded", "usage-limit", false],
  ["rate_limit_exceeded", "model-error", true],
  ["unauthorized", "auth", false],
  ["context_window_exceeded", "context-full", false],
  ["server_overloaded", "model-error", true],
  ["something_new", "model-error", true],
  [{ http_connection_failed: { http_status_code: 401 } }, "auth", false],
  [{ response_stream_disconnected: { http_status_code: null } }, "model-error", true],
])("the logged error %j is %s", (info, code, retryable) => {
  const { error } = turnOf({ type: "task_complete", error: { message: "It failed.", codex_error_info: info } });
  expect(classifyError(error)).toEqual({ code, retryable });
});
