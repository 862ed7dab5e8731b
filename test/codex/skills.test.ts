import { expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { skillNames, withoutSkillMentions } from "../../src/codex/skills.ts";

test.each([
  ["run $deploy now", "run $|deploy now"],
  ["$deploy.$deploy", "$|deploy.$|deploy"],
  ["$plugin:skill", "$|plugin:skill"],
  ["[$any](a/SKILL.md)", "[$|any](a/SKILL.md)"],
  ["$deployed $(deploy) $1 $", "$deployed $(deploy) $1 $"],
  ["$PATH:/bin $rows[$i]", "$PATH:/bin $rows[$i]"],
])("%s is sent as %s", (text, sent) => {
  expect(withoutSkillMentions(text, new Set(["deploy"]))).toBe(sent.replaceAll("|", "\u200b"));
});

test("a checkout's skills are found by their names, however the file is saved", () => {
  const root = mkdtempSync(`${tmpdir()}/skills-`);
  const skills = {
    ".agents/skills/group/one": '\ufeff---\r\nname: "quoted"\r\n---\r\nname: body\r\n',
    ".codex/skills/unnamed": "---\ndescription: Some.\n---\n",
    elsewhere: "---\nname: linked # a remark\n---\n",
  };
  for (const [folder, text] of Object.entries(skills)) {
    mkdirSync(`${root}/${folder}`, { recursive: true });
    writeFileSync(`${root}/${folder}/SKILL.md`, text);
  }
  symlinkSync(`${root}/elsewhere`, `${root}/.agents/skills/link`);
  const names = [...skillNames(root, `${root}/home`)];
  rmSync(root, { recursive: true });
  expect(names).toEqual(expect.arrayContaining(["quoted", "unnamed", "linked"]));
  expect(names).not.toContain("body");
});
