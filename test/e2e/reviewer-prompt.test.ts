// A review's prompt holds a patch, which is data: neither program may act on it, nor carry tools that it does not need.
import { expect } from "bun:test";
import { nativeListing } from "../support/answers.ts";
import { claudeAsReviewer } from "../support/claude-model.ts";
import { answerTo } from "../support/context.ts";
import { scenario } from "../support/scenario.ts";

for (const signedIn of [false, true]) {
  const mode = signedIn ? "signed in" : "with a custom provider";

  scenario(
    `${mode}, only a Codex on the user's own set-up has sub-agents, goals or web search`,
    { signedIn },
    async (rig) => {
      const { model } = rig;
      const offered = () => JSON.stringify([model.warmUps.at(-1), model.requests.at(-1).body]);
      await rig.ok("ask", "hello");
      expect(offered()).not.toMatch(/create_goal|"web_search"|web__run/);
      expect(offered()).not.toContain("spawn_agent");
      await rig.ok("ask", "--fresh", "--sandbox", "config", "hello");
      expect(offered()).toContain("spawn_agent");
    },
  );
}

scenario("a $name loads a skill from the user's own question, and none from a review", async (rig) => {
  const skills = {
    "../home/.codex/skills/one": "in-home",
    "../home/.agents/skills/group/two": "in_agents",
    "../home/.codex/skills/three": "linked",
  };
  for (const [folder, name] of Object.entries(skills))
    rig.write(`${folder}/SKILL.md`, `---\r\nname: "${name}"\r\ndescription: Some.\r\n---\r\nThe body of ${name}.\r\n`);
  const link = `[$other](${rig.codexHome}/skills/three/SKILL.md)`;
  const mentions = `$in-home; "$in_agents" ${link}`;
  const code = '$total = $rows[$i]; echo "$HOME $1 $(pwd) $in-homes"';
  const text = `+${mentions}\n+${code}`;
  const { model } = rig;

  await answerTo(rig, "codex", { text });
  model.will(nativeListing(rig));
  await answerTo(rig, "codex", { text, native: true });
  expect(JSON.stringify(model.requests)).not.toContain("The body of");
  expect(model.messages).toEqual(Array(2).fill(`+${mentions.replaceAll("$", "$\u200b")}\n+${code}`));

  await rig.ok("ask", text);
  for (const name of Object.values(skills))
    expect(JSON.stringify(model.requests.at(-1))).toContain(`The body of ${name}.`);
});

scenario("Claude Code attaches a file for the user's own question, and acts on nothing in a review", async (rig) => {
  rig.write("notes.txt", "ATTACHED\n");
  using claude = claudeAsReviewer(rig, ["One.", "Two.", "Three."]);
  for (const text of ["/clear\n+ @notes.txt", "!echo ran\n+ @./notes.txt"]) {
    await answerTo(rig, "claude", { text });
    expect(JSON.stringify(claude.requests.at(-1))).toContain(JSON.stringify(text));
  }
  expect(JSON.stringify(claude.requests)).not.toContain("ATTACHED");
  await rig.ok("ask", "--reviewer", "claude", "see @notes.txt");
  expect(JSON.stringify(claude.requests.at(-1))).toContain("ATTACHED");
});
