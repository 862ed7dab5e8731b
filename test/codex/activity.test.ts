import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { readScreen } from "../../src/codex/activity.ts";
import { readEnding } from "../../src/codex/ending.ts";
import { IMITATION } from "../support/answers.ts";
import { forAll } from "../support/property.ts";
import { SCREENS } from "../support/recordings.ts";

const named = (prefix) => SCREENS.filter(({ name }) => name.startsWith(prefix)).map(({ snapshot }) => snapshot);
const TUI_ROWS = [
  ...new Set([
    ...SCREENS.flatMap(({ snapshot }) => Bun.stripANSI(snapshot.screen).split("\n")),
    ...IMITATION.split("\n"),
  ]),
];

test("a reply made of the TUI's own rows changes nothing, with or without the title", async () => {
  const reply = fc.array(fc.constantFrom(...TUI_ROWS), { minLength: 1, maxLength: 12 });
  await forAll(fc.constantFrom(...named("idle.answer")), reply, fc.boolean(), (snapshot, lines, hasTitle) => {
    // Codex draws a reply behind a bullet, and indents the rest of it.
    const screen = snapshot.screen.replace("Fine, é.", () => `\x1b[0m${lines.join("\n  ")}`);
    const cursor = { ...snapshot.cursor, y: snapshot.cursor.y + lines.length - 1 };
    const { activity, transcript } = readScreen({ screen, cursor, title: hasTitle ? snapshot.title : "" });
    expect(activity).toEqual({ state: "idle", draft: "" });
    expect(readEnding(transcript)).toEqual({ kind: "answer", to: "› answered" });
  });
});

// The states below come only with a real account. They are made from recordings, after descriptions of them.
const [idle] = named("idle.answer.120");
const titled = (state) => idle.title.replace("Ready", state);

test("Thinking and Waiting are work, and so is a menu that opens mid-turn by itself", () => {
  const [menu] = named("needs-input.picker");
  for (const state of ["Thinking", "Waiting"])
    expect(readScreen({ ...idle, title: titled(state) }).activity.state).toBe("working");
  expect(readScreen({ ...menu, title: titled("Working") }).activity.state).toBe("working");
});

test("a numbered banner above a live composer is no dialog", () => {
  const screen = idle.screen.replace("Fine, é.", "Pick one\n› 1. Buy credits\n  2. Later");
  const banner = { ...idle, screen, cursor: { ...idle.cursor, y: idle.cursor.y + 2 } };
  expect(readScreen(banner).activity.state).toBe("idle");
});

test("a free-text question is a dialog, though it keeps the cursor", () => {
  const screen =
    "  Question 1/1\n  Which port?\n\n› \x1b[2mType your answer\x1b[0m\n\n  enter to submit answer | esc to interrupt\n";
  const { activity } = readScreen({
    screen,
    title: titled("[ . ] Action Required"),
    cursor: { x: 2, y: 3, shown: true },
  });
  expect(activity).toMatchObject({
    state: "needs-input",
    midTurn: true,
    dialog: { text: expect.stringContaining("Which port?") },
  });
});

test("the composer that Codex 0.161 to 0.169 draw while they resume is not ready, however long it stands", () => {
  const screen =
    "  >_ OpenAI Codex (v0.161.0)\n\n  Resuming session…\n\n\x1b[1m›\x1b[0m \x1b[2mAsk Codex to do anything\x1b[0m\n";
  const stateOf = (text) => readScreen({ screen: text, cursor: { x: 2, y: 4, shown: true }, title: "" }).activity.state;
  expect(stateOf(screen)).toBe("starting");
  expect(stateOf(screen.replace("Resuming session…", ""))).toBe("idle");
});
