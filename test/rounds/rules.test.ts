// Which of the project's rules reach the reviewer.
import { expect } from "bun:test";
import { scenario } from "../support/rounds.ts";

/** Commits the files, changes `web/page.tsx`, and gives the result of a dry run. */
function briefWith(rig, files) {
  for (const [path, content] of Object.entries(files)) rig.write(path, content);
  rig.sh("git add -Af; git commit -qm rules; git switch -qc topic");
  rig.write("web/page.tsx", "changed\n");
  return rig.cli("review", "--dry-run");
}

const scoped = (paths) => `---\npaths: ${paths}\n---\nThe rule.\n`;

for (const [what, files, isGiven] of [
  [".claude/CLAUDE.md", { ".claude/CLAUDE.md": "The rule." }, true],
  ["a rule with no paths, in a subfolder", { ".claude/rules/team/web.md": "The rule." }, true],
  ["a rule whose list of paths matches", { ".claude/rules/web.md": scoped('\n  - "web/**/*.{ts,tsx}"') }, true],
  ["a rule with several patterns in one string", { ".claude/rules/web.md": scoped('"api/**, *.tsx"') }, true],
  ["a rule for other paths", { ".claude/rules/api.md": scoped('["api/**"]') }, false],
  [
    "the same with a BOM and CRLF",
    { ".claude/rules/api.md": `\ufeff${scoped('["api/**"]').replaceAll("\n", "\r\n")}` },
    false,
  ],
  ["the same with trailing spaces", { ".claude/rules/api.md": scoped('["api/**"]').replaceAll("\n", "  \n") }, false],
  ["a rule whose front matter is broken", { ".claude/rules/web.md": scoped("[**") }, true],
  ["an import", { "CLAUDE.md": "See @docs/style.md.", "docs/style.md": "The rule." }, true],
  [
    "an import from an import, in a circle",
    { "CLAUDE.md": "See @docs/a.md", "docs/a.md": "And @b.md", "docs/b.md": "The rule. @a.md @../CLAUDE.md" },
    true,
  ],
  ["an import in a code span", { "CLAUDE.md": "Write ` @docs/style.md `.", "docs/style.md": "The rule." }, false],
  [
    "an import from outside",
    { "CLAUDE.md": "See @../outside.md and @~/outside.md", "../outside.md": "The rule." },
    false,
  ],
  [
    "an import of a secret",
    { "CLAUDE.md": "See @.env and @docs/../.env.local", ".env": "The rule.", ".env.local": "The rule." },
    false,
  ],
  ["REVIEW.md in UTF-16", { "REVIEW.md": Buffer.from("\ufeffThe rule.", "utf16le") }, true],
]) {
  scenario(`${what} ${isGiven ? "reaches" : "does not reach"} the reviewer`, async (rig) => {
    const { code, stdout } = await briefWith(rig, files);
    expect({ code, isGiven: stdout.includes("The rule.") }).toEqual({ code: 0, isGiven });
  });
}

scenario("the author is told when the rules are cut", async (rig) => {
  const { stderr } = await briefWith(rig, { "CLAUDE.md": "A long rule. ".repeat(2000), "REVIEW.md": "Short." });
  expect(stderr).toContain("only the start of CLAUDE.md.");
});

scenario("the limit on rules counts bytes, so rules in Japanese are cut too", async (rig) => {
  const { stdout, stderr } = await briefWith(rig, { "CLAUDE.md": "規則".repeat(7000) });
  expect(stderr).toContain("only the start of CLAUDE.md.");
  expect(stdout).toMatch(/(?<![規則])[規則]{5333}\W+The rest/);
});
