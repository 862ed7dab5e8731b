// The Codex home that each repository gets: its sign-in, its conversations, and its end.
import { expect } from "bun:test";
import { existsSync, lstatSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { renewSignIn } from "../support/account.ts";
import { finding, listing } from "../support/answers.ts";
import { gate } from "../support/model.ts";
import { reviewing, scenario } from "../support/scenario.ts";

const signedIn = true;

scenario("a refresh of the token goes through the link into the user's own file", { signedIn }, async (rig) => {
  renewSignIn(rig, "renewed");
  expect(await rig.ok("ask", "hello")).toBe("echo: hello");
  const [link, file] = [`${rig.homes()[0]}/auth.json`, `${rig.codexHome}/auth.json`];
  expect(JSON.parse(rig.read(file)).tokens.refresh_token).toBe("renewed");
  expect(readlinkSync(link)).toBe(file);

  rmSync(link);
  expect(await rig.ok("ask", "--fresh", "again")).toBe("echo: again");
  expect(readlinkSync(link)).toBe(file);
});

scenario(
  "a user with a keyring is told to sign in once more, and all homes then share that",
  { signedIn, config: 'cli_auth_credentials_store = "keyring"' },
  async (rig) => {
    renameSync(`${rig.codexHome}/auth.json`, `${rig.root}/auth.json`);
    const { code, error } = await rig.json("ask", "hello");
    const [, home] = /CODEX_HOME=(\S+) codex login -c cli_auth_credentials_store=file$/.exec(error.next);
    expect(code).toBe(2);
    rig.write(`${home}/auth.json`, rig.read("../auth.json"));
    expect(await rig.ok("ask", "hello")).toBe("echo: hello");
    expect(await rig.ok("ask", "--repo", rig.makeRepo("other"), "hello")).toBe("echo: hello");
  },
);

scenario("a real sign-in in our home is not replaced by a link that leads nowhere", { signedIn }, async (rig) => {
  await rig.ok("ensure");
  const own = `${rig.homes()[0]}/auth.json`;
  renameSync(`${rig.codexHome}/auth.json`, own);
  expect(await rig.ok("ask", "--fresh", "hello")).toBe("echo: hello");
  expect(lstatSync(own).isFile()).toBe(true);
});

scenario("nothing in the user's Codex home changes, not even for trust", { trusted: false }, async (rig) => {
  rig.write(`${rig.codexHome}/skills/.system/bundled/SKILL.md`, "---\nname: bundled\ndescription: Some.\n---\n");
  const contents = () => rig.sh("find . -type f -exec cksum {} + | sort", rig.codexHome);
  const before = contents();
  expect((await rig.cli("ask", "hello")).stderr).toContain("Accepted Codex's folder-trust dialog");
  expect(await rig.cli("ask", "--fresh", "again")).toMatchObject({ code: 0, stderr: "" });
  expect(contents()).toBe(before);
});

/** Makes a pane on the user's own home look like a read-only launch of release 0.3, which ran there. */
function asEarlierRelease(rig, pane) {
  rig.editTag(pane, "launch", ({ restricted, ...tag }) => ({
    ...tag,
    sandbox: "read-only",
    asked: "read-only",
    confined: true,
  }));
}

reviewing(
  "an earlier release's pane gives its answer, and is then relaunched on a copy of its conversation",
  async (rig) => {
    const answer = gate();
    await rig.ok("ensure", "--sandbox", "config");
    rig.model.will(answer, listing(finding("F1")));
    expect(await rig.json("review", "--sandbox", "config", "--timeout", "0")).toMatchObject({ code: 3 });
    const [pane] = rig.panes();
    asEarlierRelease(rig, pane);
    expect(await rig.json("ensure")).toMatchObject({ launched: false });
    answer.open();
    await rig.ok("wait");
    const { thread } = await rig.json("status");
    const [original] = rig.logs();

    expect(await rig.json("ensure")).toMatchObject({ launched: true });
    const logged = rig.read(original);
    expect((await rig.json("findings")).findings).toMatchObject([{ id: "F1" }]);
    expect(await rig.json("ask", "go on")).toMatchObject({ thread, reply: "echo: go on" });
    expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain("Fault F1");
    expect(rig.read(original)).toBe(logged);
  },
);

scenario("--resume copies a conversation that only the user's home has", async (rig) => {
  const { thread } = await rig.json("ask", "--sandbox", "config", "remember this");
  await rig.ok("cleanup");
  expect(await rig.json("ask", "--resume", thread, "go on")).toMatchObject({ thread });
  expect(rig.model.requests.at(-1).userMessages).toContain("remember this");
  expect(rig.logs()).toHaveLength(2);
});

scenario(
  "a home goes when its repository is gone or it has long been unused, and the sign-in stays",
  { signedIn },
  async (rig) => {
    const [gone, unused] = [rig.makeRepo("gone"), rig.makeRepo("unused")];
    await rig.ok("ensure", "--repo", unused);
    const [unusedHome] = rig.homes();
    await rig.ok("ensure", "--repo", gone);
    await rig.ok("ensure");
    rig.sh(`rm -rf '${gone}'; touch -t 202001010000 '${unusedHome}/codex-pane.json'`);
    await rig.ok("cleanup");
    expect(rig.homes()).toHaveLength(1);
    expect(existsSync(`${rig.codexHome}/auth.json`)).toBe(true);
    expect(await rig.ok("ask", "--repo", unused, "hello")).toBe("echo: hello");
  },
);

scenario("new work starts a new conversation, and earlier work goes back to its own", async (rig) => {
  const review = async (branch, ...flags) => {
    rig.sh(`git switch -q ${branch} 2>/dev/null || git switch -qc ${branch} main; echo ${branch} >>${branch}.ts`);
    rig.sh(`git add . && git commit -qm ${branch}`);
    rig.model.will(listing(finding(branch === "apple" ? "F1" : "F2", { file: `${branch}.ts` })));
    expect(await rig.json("review", "--base", "main", ...flags)).toMatchObject({ verdict: "needs-fixes" });
    return rig.model.requests.at(-1).userMessages.filter((message) => message.includes("codex-pane:review"));
  };
  expect(await review("apple")).toHaveLength(1);
  expect(await review("pear")).toEqual([expect.not.stringContaining("apple")]);
  expect(await review("apple", "--fixed", "F1")).toEqual(Array(2).fill(expect.not.stringContaining("pear")));
});

reviewing("the reviewer's instructions are ours, and a delegation keeps Codex's", async (rig) => {
  await rig.ok("ask", "hello");
  const { body } = rig.model.requests.at(-1);
  expect(JSON.stringify(body)).toMatch(/You are a code reviewer.*check the callers.*refutes.*fenced json block/);
  expect(JSON.stringify(body)).toContain(rig.repo);
  await rig.ok("delegate", "hello");
  expect(JSON.stringify(rig.model.requests.at(-1).body)).not.toContain("You are a code reviewer");
});
