// Orders of events that the real Codex cannot be brought to.
import { expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { receptionOf } from "../../../src/codex/log/received.ts";

const EVENTS = {
  prompt: { type: "user_message", message: "Review." },
  compaction: { type: "context_compacted" },
  step: { type: "agent_message", message: "Done." },
};

test.each([
  ["prompt step", true],
  ["compaction prompt step", true],
  ["prompt step compaction step", true],
  ["prompt compaction step", false],
  ["prompt", false],
  ["step", false],
])("after %s, whether the model got the prompt is %p", (order, gotPrompt) => {
  const folder = mkdtempSync(`${tmpdir()}/received-`);
  const payloads = [{ type: "task_started", turn_id: "turn" }, ...order.split(" ").map((name) => EVENTS[name])];
  const lines = payloads.map((payload) => `${JSON.stringify({ type: "event_msg", payload })}\n`);
  writeFileSync(`${folder}/log`, lines.join(""));
  const reception = receptionOf(`${folder}/log`, 0, "turn");
  rmSync(folder, { recursive: true });
  expect(reception.gotPrompt).toBe(gotPrompt);
});
