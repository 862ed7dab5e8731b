// Brings the real Codex to each state that we read, and saves its title, cursor, screen and log.
// A recording's name says what the readers must make of it; see test/codex/recordings.test.ts.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TESTED_VERSIONS } from "../../src/codex/versions.ts";
import { IMITATION, nativeListing } from "../../test/support/answers.ts";
import { gate } from "../../test/support/model.ts";
import { codexBinary, ROOT } from "../../test/support/programs.ts";
import { Rig } from "../../test/support/rig.ts";

/** Old versions garble a dialog that fills the pane as it shrinks, so both are tall. */
const SIZES = [
  [120, 36],
  [60, 36],
];
/** A recording is of a screen at rest, and nothing but time shows that. */
const SETTLE_MS = 400;

for (const version of process.argv.length > 2 ? process.argv.slice(2) : TESTED_VERSIONS) {
  const folder = join(ROOT, "test/recordings", version);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const tours = [startUp, conversation, dialogs].map(async (tour) => {
    await using rig = new Rig({ codex: codexBinary(version) });
    await tour(rig, recorder(rig, folder));
  });
  await Promise.all(tours);
  console.log(`Recorded Codex ${version} in test/recordings/${version}`);
}

async function startUp(rig, record) {
  const repo = rig.makeRepo("new", { trusted: false });
  rig.write(`${repo}/.codex/config.toml`, "");
  await rig.cli("ensure", "--sandbox", "config", "--repo", repo);
  await record.screen("needs-input.trust");
  await rig.killServer();

  rig.write(`${rig.codexHome}/version.json`, JSON.stringify({ latest_version: "99.0.0", last_checked_at: new Date() }));
  rig.wrapTerminal('CODEX_MANAGED_BY_NPM=1 exec "$REAL" "$@" -c check_for_update_on_startup=true');
  await rig.cli("ensure", "--sandbox", "config");
  await record.screen("needs-input.update");

  rig.write(`${rig.codexHome}/config.toml`, "[features]\nplugins = false\napps = false\n");
  rig.wrapTerminal('exec "$REAL" "$@"');
  await rig.cli("ensure", "--fresh");
  await record.screen("needs-input.sign-in");
}

async function conversation(rig, record) {
  const pane = await rig.ok("ensure");
  await record.screen("idle.fresh");
  rig.type(pane, "first line\nsecond line");
  await record.screen("idle.draft");

  rig.model
    .will({ say: "Looking.", phase: "commentary" }, { run: "cat a.ts" })
    .will({ say: "Fine, é.", phase: "final_answer" });
  await rig.ok("ask", "answered");
  await record.screen("idle.answer");
  rig.model.will(IMITATION);
  await rig.ok("ask", "imitation");
  await record.screen("idle.imitation");

  const errors = {
    auth: { http: 401 },
    "usage-limit": { http: 429, error: { type: "usage_limit_reached" } },
    "model-error": { http: 500 },
  };
  for (const [code, step] of Object.entries(errors)) {
    rig.model.will(step);
    await rig.cli("ask", code);
    await record.screen(`idle.error.${code}`);
  }

  const [start, stall] = [gate(), gate()];
  rig.model.will(start, { say: "half\n\nof\n\na\n\nreply", stall });
  await rig.ok("send", pane, "interrupted");
  await record.screen("working.thinking");
  start.open();
  await record.screen("working.stalled");
  await rig.ok("interrupt");
  await record.screen("idle.error.interrupted");

  rig.write("a.ts", "changed\n");
  rig.model.will(nativeListing(rig, "Off by one")).will("A summary.");
  await rig.ok("review", "--native", "--resume", (await rig.json("status")).thread);
  await rig.ok("ask", "/compact");
  record.log();
}

async function dialogs(rig, record) {
  const pane = await rig.ok("ensure", "--sandbox", "workspace-write");
  rig.model.will({ run: "touch ../outside", escalate: true });
  await rig.ok("send", pane, "go");
  await rig.cli("wait");
  await record.screen("needs-input.approval");
  await rig.ok("interrupt");
  await rig.ok("send", pane, "/model");
  await record.screen("needs-input.picker");
}

function recorder(rig, folder) {
  const save = (name, text) => writeFileSync(join(folder, name), steady(text));
  // What differs from run to run is replaced at the same length, so that a diff shows what Codex has changed.
  const steady = (text) =>
    text
      .replaceAll(rig.root, "/var/tmp/cwc-record")
      .replaceAll(new URL(rig.model.url).port, "55555")
      .replace(/[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[0-9a-f-]+/g, (id) => id.replace(/\w/g, "0"))
      .replace(/\b\d\d:\d\d\b/g, "00:00");
  return {
    async screen(name) {
      const [pane] = rig.panes();
      for (const [width, height] of SIZES) {
        rig.tmux("resize-window", "-t", pane, "-x", String(width), "-y", String(height));
        await Bun.sleep(SETTLE_MS);
        const state = rig.format(pane, "#{cursor_x} #{cursor_y} #{cursor_flag} #{pane_title}");
        save(`${name}.${width}.screen`, `${state}\n${rig.tmux("capture-pane", "-p", "-e", "-t", pane)}\n`);
      }
    },
    log() {
      const file = rig.logs().find((log) => rig.read(log).includes("imitation"));
      const shorten = (key, value) => {
        if (/_at(_ms)?$|^timestamp$/.test(key)) return 0;
        // What a sandbox may read differs from machine to machine.
        if (key === "entries") return value.filter(({ access }) => access === "write");
        // Codex's prompts are long, and not ours to keep.
        return typeof value === "string" && value.length > 500 ? "(cut)" : value;
      };
      save(
        "session.jsonl",
        Bun.JSONL.parse(rig.read(file))
          .map((line) => `${JSON.stringify(line, shorten)}\n`)
          .join(""),
      );
    },
  };
}
