// A recording is named STATE.WHAT[.ERROR CODE].WIDTH.screen, so a new case is a new file.
import { expect, test } from "bun:test";
import { readScreen } from "../../src/codex/activity.ts";
import { startUpDialogOf } from "../../src/codex/dialog.ts";
import { readEnding } from "../../src/codex/ending.ts";
import { classifyError } from "../../src/codex/errors.ts";
import { readTitle } from "../../src/codex/title.ts";
import { TESTED_VERSIONS } from "../../src/codex/versions.ts";
import { RECORDED_VERSIONS, SCREENS } from "../support/recordings.ts";

test("every tested version is recorded", () => {
  expect(RECORDED_VERSIONS).toEqual(expect.arrayContaining(TESTED_VERSIONS));
});

for (const { version, name, snapshot } of SCREENS) {
  const [state, what, code] = name.split(".");
  test(`${version} ${name}`, () => {
    const { activity, transcript } = readScreen(snapshot);
    expect(activity.state).toBe(state);
    expect(readTitle(snapshot.title).thread?.length).toBe(
      ["trust", "update", "sign-in"].includes(what) ? undefined : 29,
    );
    if (state === "needs-input") {
      expect([activity.dialog.options[0].number, activity.doubtful]).toEqual([1, false]);
      expect(activity.dialog.options.filter(({ selected }) => selected)).toHaveLength(1);
      expect([startUpDialogOf(activity.dialog)?.grantsTrust === true, activity.midTurn]).toEqual([
        what === "trust",
        what === "approval",
      ]);
    }
    if (state !== "idle") return;
    expect(activity.draft).toBe(what === "draft" ? "first line\nsecond line" : "");
    const ending = readEnding(transcript);
    expect(ending.kind === "error" ? classifyError(ending).code : undefined).toBe(what === "error" ? code : undefined);
    const midRedraw = { ...snapshot, cursor: { ...snapshot.cursor, shown: false } };
    expect(readScreen(midRedraw).activity).toMatchObject({ doubtful: true });
    expect(readScreen({ ...snapshot, title: "" }).activity).toEqual(activity);
  });
}
