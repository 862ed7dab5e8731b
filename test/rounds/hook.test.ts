import { expect } from "bun:test";
import { sourceLines as lines, listing } from "../support/answers.ts";
import { scenario } from "../support/rounds.ts";

/** Writes a file as Claude would, and returns what the hook then tells it. */
async function edit(rig, path, content = "x\n") {
  const event = {
    cwd: rig.repo,
    session_id: "s",
    tool_name: "Write",
    tool_input: { file_path: rig.write(path, content) },
  };
  const { code, stdout, stderr } = await rig.cli("hook", { stdin: JSON.stringify(event), cwd: "/" });
  expect([code, stderr]).toEqual([0, ""]);
  if (stdout === "") return "";
  const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
  expect(hookEventName).toBe("PostToolUse");
  return additionalContext;
}

scenario("it speaks once at three files, starts nothing, and counts anew after a review", async (rig) => {
  expect(await edit(rig, "a.ts", lines(10))).toBe("");
  expect(await edit(rig, "b.ts", lines(10))).toBe("");
  expect(await edit(rig, "dir/c.ts", lines(10))).toMatch(/3 files.*codex-pane review$/);
  expect(await edit(rig, "d.ts", lines(500))).toBe("");
  expect(rig.model.conversations).toEqual([]);

  rig.model.willRead(listing());
  await rig.ok("review");
  expect(await edit(rig, "d.ts", lines(599))).toBe("");
  expect(await edit(rig, "d.ts", lines(600))).toContain("100 lines in 1 file");
});

scenario("small commits add up, and a commit ends a batch that was spoken of", async (rig) => {
  expect(await edit(rig, "b.ts", lines(60))).toBe("");
  rig.sh("git add .; git commit -qm one");
  expect(await edit(rig, "c.ts", lines(60))).toContain("120 lines");
  rig.sh("git add .; git commit -qm two");
  expect(await edit(rig, "d.ts")).toBe("");
  expect(await edit(rig, "d.ts", lines(100))).toContain("100 lines");
});

scenario("docs, white space and ignored files do not count", async (rig) => {
  rig.write("big.ts", lines(200));
  rig.write(".gitignore", "out/\n");
  rig.sh("git add .; git commit -qm big");
  for (const path of ["README.md", "docs/auth.html", "notes.txt", "out/auth.js"])
    expect(await edit(rig, path, lines(200))).toBe("");
  expect(await edit(rig, "big.ts", lines(200).replaceAll("line(", "\t line( ").replaceAll("\n", "\r\n\r\n"))).toBe("");
});

scenario("a security-sensitive path counts at any size, by whole words", async (rig) => {
  for (const [path, speaks] of Object.entries({
    "src/auth/x.ts": true,
    "userAuth.ts": true,
    "reset_password.py": true,
    "author.ts": false,
    "tokenizer.ts": false,
  })) {
    expect([path, (await edit(rig, path)).includes("security-sensitive")]).toEqual([path, speaks]);
    rig.sh(`rm ${path}`);
    expect(await edit(rig, "README.md")).toBe("");
  }
});

scenario("it never fails an edit", async (rig) => {
  for (const stdin of [
    "",
    "not json",
    "null",
    '{"cwd": "/no/such"}',
    '{"cwd": 7, "tool_input": []}',
    `{"cwd": "${rig.home}"}`,
  ]) {
    expect(await rig.cli("hook", { stdin })).toEqual({ code: 0, stdout: "", stderr: "" });
  }
  rig.write(".git/codex-pane-reviewed.json", "{broken");
  expect(await edit(rig, "b.ts", lines(100))).toContain("100 lines");
  expect(await edit(rig, `${rig.makeRepo("new", { commit: false })}/b.ts`, lines(100))).toContain(
    `--repo ${rig.root}/new`,
  );
  rig.write(".git/index", "broken");
  expect(await edit(rig, "auth.ts")).toBe("");
});

scenario("three one-line scratch files are not worth a word", async (rig) => {
  for (const path of ["one.ts", "two.ts", "three.ts"]) expect(await edit(rig, path)).toBe("");
});

scenario("code in a folder named docs counts, and so does one huge file", async (rig) => {
  expect(await edit(rig, "app/docs/auth.ts")).toContain("security-sensitive");
  rig.sh("rm -r app");
  expect(await edit(rig, "README.md")).toBe("");
  expect(await edit(rig, "big.ts", lines(400_000))).toContain("more than one review can hold");
});

scenario("a review of one stray file does not silence it about the branch", async (rig) => {
  rig.write("b.ts", lines(100));
  rig.sh("git checkout -qb topic; git add .; git commit -qm work; echo x >stray.ts");
  rig.model.willRead(listing());
  await rig.ok("review", "--uncommitted");
  expect(await edit(rig, "README.md")).toContain("100 lines in 1 file");
});

scenario("it goes on from where the marker of release 0.1 stood, and deletes that", async (rig) => {
  const marker = rig.write(".git/codex-pane-reviewed.json", `{"head":"${rig.sh("git rev-parse HEAD")}","files":{}}`);
  rig.write("b.ts", lines(100));
  rig.sh("git add .; git commit -qm work");
  expect(await edit(rig, "README.md")).toContain("100 lines");
  expect(await Bun.file(marker).exists()).toBe(false);
});
