// What must not pass the gate unread.
import { expect } from "bun:test";
import { listing, PNG } from "../support/answers.ts";
import { scenario } from "../support/rounds.ts";

const utf16le = (text) => Buffer.from(text, "utf16le");
const utf16be = (text) => utf16le(text).swap16();
const reasonsOf = ({ skipped }) => Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));
const commit = (rig) => rig.sh("git add -A && git commit -qm more");

/** Commits the files on main, and leaves for a branch. */
function startFrom(rig, files) {
  for (const [path, content] of Object.entries(files)) rig.write(path, content);
  commit(rig);
  rig.sh("git switch -qc work");
}

const givenToReviewer = (rig) => rig.ok("review", "--dry-run");

scenario("a workflow or a script that is named like a secret is in scope, committed or not", async (rig) => {
  startFrom(rig, { "old/secret": "#!/bin/sh\necho gone\n" });
  rig.sh("rm old/secret");
  rig.write(".github/workflows/secrets.yml", "on: push\n");
  rig.write("bin/secrets", "#!/bin/sh\necho rotate\n");
  rig.write("config/secrets", "hunter2\n");
  const expected = {
    unreviewed: [".github/workflows/secrets.yml", "bin/secrets", "old/secret"],
    skipped: [{ path: "config/secrets", reason: "secret" }],
  };
  expect(await rig.json("gate")).toMatchObject(expected);
  expect(await givenToReviewer(rig)).toContain("+echo rotate");
  commit(rig);
  expect(await rig.json("gate", "--head", "HEAD")).toMatchObject(expected);
});

scenario("a secret that becomes a script does not show what it held", async (rig) => {
  startFrom(rig, { credentials: "hunter2\n" });
  rig.write("credentials", "#!/bin/sh\npass show token\n");
  const given = await givenToReviewer(rig);
  expect(given).toContain("+pass show token");
  expect(given).not.toContain("hunter2");
});

for (const [name, encode] of Object.entries({
  "UTF-16LE": (text) => utf16le(`\ufeff${text}`),
  "UTF-16BE": (text) => utf16be(`\ufeff${text}`),
})) {
  scenario(`an edit of ${name} is shown as its lines, and a clean verdict covers it`, async (rig) => {
    const module = (word) => encode(`function Get-Name {\r\n  Write-Output '${word}'\r\n}\r\n`);
    startFrom(rig, { "x.psm1": module("tea") });
    rig.write("x.psm1", module("café"));
    expect(await rig.json("gate")).toMatchObject({ code: 6, unreviewed: ["x.psm1"] });
    expect(await givenToReviewer(rig)).toMatch(/^- {2}Write-Output 'tea'␍\n\+ {2}Write-Output 'café'␍$/m);

    rig.model.willRead(listing());
    expect(await rig.json("review")).toMatchObject({ verdict: "clean", lines: 2 });
    commit(rig);
    expect(await rig.json("gate", "--head", "HEAD")).toMatchObject({ code: 0, covered: ["x.psm1"] });
  });
}

scenario("a change of encoding alone is shown", async (rig) => {
  startFrom(rig, { "run.cfg": "a=1\n" });
  rig.write("run.cfg", utf16le("\ufeffa=1\n"));
  expect(await givenToReviewer(rig)).toContain("-a=1\n+[utf-16le] a=1\n");
});

scenario("UTF-32 is in scope, and an image is still skipped", async (rig) => {
  const utf32le = Buffer.from(Uint32Array.from("\ufeffexit 1\n", (character) => character.codePointAt(0)).buffer);
  rig.write("le.psm1", utf32le);
  rig.write("be.psm1", Buffer.from(utf32le).swap32());
  rig.write("logo.png", PNG);
  expect(reasonsOf(await rig.json("gate", "--base", "main"))).toEqual({ "logo.png": "binary" });
  const given = (await givenToReviewer(rig)).replaceAll(/[␀\ufeff]/g, "");
  expect(given).toContain("+[utf-16le] exit 1");
  expect(given).toContain("+[utf-16be] exit 1");
});

scenario("what instructs an agent is not prose", async (rig) => {
  const forAgents = [
    "commands/x.md agents/x.md .windsurf/rules/x.md .clinerules/x.md .kiro/steering/x.md .junie/guidelines.md",
    ".github/agents/x.md .github/workflows/triage.md .github/x.chatmode.md plugins/p/commands/deep/x.md",
    "prompts/x.md src/system-prompt.md output-styles/x.md AGENT.md QWEN.md CONVENTIONS.md",
  ].flatMap((paths) => paths.split(" "));
  const forPeople = [
    "README.md",
    "docs/commands.md",
    ".github/CONTRIBUTING.md",
    ".changeset/x.md",
    "docs/reagents/x.md",
  ];
  rig.sh("git switch -qc work");
  for (const path of [...forAgents, ...forPeople]) rig.write(path, `${path}\n`);
  expect((await rig.json("gate")).unreviewed).toEqual(forAgents.sort());
});

const TAKEN_FOR = {
  "api.gen.js": "generated",
  "chart/templates/secret.yaml": "secret",
  "docs/policy.md": "prose",
  "table.dat": "binary",
  "yarn.lock": "lock file",
};
const GENERATED = "*.gen.js linguist-generated\n";
const MARKS = Object.keys(TAKEN_FOR).map((path) => `${path} codex-pane=review\n`);
const filesAt = (version) =>
  Object.fromEntries(
    Object.keys(TAKEN_FOR).map((path) => [path, path === "table.dat" ? `\0\0\0\0${version}\n` : `${version}\n`]),
  );

for (const [saved, save] of Object.entries({
  plain: (text) => text,
  "with a BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
})) {
  scenario(`codex-pane=review, ${saved}, puts a tracked file in scope whatever it is taken for`, async (rig) => {
    startFrom(rig, { ...filesAt("one"), ".gitattributes": save(MARKS.toReversed().join("") + GENERATED) });
    for (const [path, content] of Object.entries(filesAt("two"))) rig.write(path, content);
    expect(await rig.json("gate")).toMatchObject({ unreviewed: Object.keys(TAKEN_FOR), skipped: [] });
    expect((await givenToReviewer(rig)).match(/^\+.*two$/gm)).toHaveLength(5);

    rig.model.willRead(listing());
    await rig.ok("review");
    expect(await rig.json("gate")).toMatchObject({ code: 0, covered: Object.keys(TAKEN_FOR) });
  });
}

scenario("the attribute counts only from the start commit", async (rig) => {
  startFrom(rig, { ...filesAt("one"), ".gitattributes": `${GENERATED}yarn.lock codex-pane=review\n` });
  for (const [path, content] of Object.entries(filesAt("two"))) rig.write(path, content);
  rig.write(".gitattributes", MARKS.slice(0, -1).join(""));
  commit(rig);
  const { "yarn.lock": _, ...stillSkipped } = TAKEN_FOR;
  expect(reasonsOf(await rig.json("gate"))).toEqual(stillSkipped);
});

scenario("the attribute does not reach an untracked secret, and follows a rename", async (rig) => {
  startFrom(rig, { ".gitattributes": "/policy.md codex-pane=review\n.env codex-pane=review\n", "policy.md": "Ask.\n" });
  rig.write(".env", "KEY=hunter2\n");
  rig.sh("git mv policy.md notes.md");
  expect(await rig.json("gate")).toMatchObject({ unreviewed: ["notes.md"], skipped: [{ path: ".env" }] });
});
