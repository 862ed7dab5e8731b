// The skill and the manual name only what exists.
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GROUPS } from "../src/cli/commands/index.ts";
import { ROOT } from "./support/programs.ts";

const PAGES = [
  "README.md",
  "AGENTS.md",
  "CHANGELOG.md",
  ...["docs", "skill"].flatMap((folder) => [...new Bun.Glob(`${folder}/**/*.md`).scanSync(ROOT)]),
];
const FLAGS = new Map();
for (const [name, load] of Object.values(GROUPS).flatMap(Object.entries))
  FLAGS.set(name, [...Object.keys((await load()).default.flags), "help"]);
/** Flags that stand alone in the text, and belong to Bun. */
const OTHERS = ["aot"];

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const flagsIn = (code) => [...code.replace(/"[^"]*"/g, "").matchAll(/(?<!\S)--([a-z][\w-]*)/g)].map(([, flag]) => flag);

/** The lines of fenced blocks, and the code spans outside them. */
function codeIn(text) {
  return text
    .split(/^```.*$/m)
    .flatMap((part, index) =>
      index % 2 ? part.split("\n") : (part.match(/`[^`]+`/g) ?? []).map((span) => span.slice(1, -1)),
    );
}

test.each(PAGES)("every command, flag, script and link in %s exists", (page) => {
  const unknown = [];
  for (const code of codeIn(read(page))) {
    const called = /(?:^|\$ |: |scripts\/|\.\/)codex-pane ([a-z]+)(.*)/.exec(code);
    const [, name, rest] = called ?? /^([a-z]+)(.*)/.exec(code) ?? [];
    const known = FLAGS.get(name) ?? (code.startsWith("--") ? [...[...FLAGS.values()].flat(), ...OTHERS] : undefined);
    if (called && !known) unknown.push(code);
    if (known)
      unknown.push(
        ...flagsIn(rest ?? code)
          .filter((flag) => !known.includes(flag))
          .map((flag) => `--${flag} in ${code}`),
      );

    const [, path] = /^((?:scripts|src|test)\/[\w./-]*)/.exec(code) ?? [];
    if (path && !existsSync(join(ROOT, path)) && path !== "scripts/codex-pane.sh" && !page.startsWith("skill"))
      unknown.push(path);
  }
  for (const [, file, heading] of read(page).matchAll(/\]\(([^)#]*)(?:#([^)]+))?\)/g)) {
    const target = file ? join(dirname(page), file) : page;
    if (heading && !new RegExp(`^#+ ${heading.replaceAll("-", "[ -]")}$`, "im").test(read(target)))
      unknown.push(`#${heading}`);
    if (!existsSync(join(ROOT, target))) unknown.push(target);
  }
  expect(unknown).toEqual([]);
});

test("the manual names every command and flag", () => {
  const manual = PAGES.filter((page) => page.startsWith("docs"))
    .map(read)
    .join("");
  const names = [...FLAGS].flatMap(([name, flags]) => [`| \`${name}`, ...flags.map((flag) => `--${flag}`)]);
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

test("the skill is within Claude Code's limits", () => {
  const skill = read("skill/SKILL.md");
  const { name, description } = Bun.YAML.parse(skill.split("---\n")[1]);
  expect([name, description.length <= 1024, Buffer.byteLength(skill) <= 7500]).toEqual(["codex-pane", true, true]);
  // Claude Code would replace these with the user's arguments.
  expect(skill).not.toMatch(/\$(\d|ARGUMENTS)/);
});
