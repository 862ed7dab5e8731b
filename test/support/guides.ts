// Plays the transcripts of docs/guides/ with a scripted reviewer, so that a test can hold the pages to the product.
import { shellLine } from "../../src/base/shell.ts";
import { fenced } from "./answers.ts";
import { writeProof } from "./proofs.ts";
import { push } from "./push.ts";

const retry = (test) => `export const mayRetry = (attempt, limit) => attempt ${test} limit;\n`;
const PROOF = `! grep -q '<=' retry.js || { echo "FAIL retries once too often"; exit 1; }\n`;
const BUG = {
  ...{ id: "F1", severity: "P1", file: "retry.js", line: 1, title: "An upload is tried once too often" },
  ...{ failure: "With a limit of 3, attempt 3 is retried.", fix: "Compare with <." },
};
const PROVED = { ...BUG, repro: { command: "sh test/retry.sh", shows: "FAIL" } };
const answer = (summary, findings = [], closed = []) => fenced({ reviewed: true, summary, findings, closed });

/** Sets up a branch with one faulty commit, and returns functions that run a command and write it down. */
function begin(rig) {
  const lines = [];
  rig.sh(
    "git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main; git switch -qc retry",
  );
  rig.write("retry.js", retry("<="));
  rig.sh("git add .; git commit -qm 'Retry uploads'");
  return {
    lines,
    say: (text) => lines.push(`${lines.length > 0 ? "\n" : ""}# ${text}\n`),
    async run(...args) {
      const { stdout, stderr } = await rig.cli(...args);
      lines.push(`$ codex-pane ${shellLine(args)}\n${stderr.includes("Next:") ? stdout + stderr : stderr + stdout}`);
    },
    git: (line) => lines.push(`$ ${line}\n${rig.sh(`${line} >/dev/null 2>&1`)}`),
    async push(line) {
      const { error } = await push(rig, line);
      lines.push(`$ ${line}\n${error ? `codex-pane: ${error.message}\nNext: ${error.next}\n` : ""}`);
    },
  };
}

const PLAYS = {
  async "first-review"(rig, { run, say }) {
    rig.model.will(answer("One bug.", [BUG])).will(answer("The fix is right."));
    await run("review", "--intent", "Retry a failed upload up to 3 times", "--tested", "npm test passes");
    say("You fix retry.js.");
    rig.write("retry.js", retry("<"));
    await run("review", "--fixed", "F1");
    await run("gate");
  },
  async disputing(rig, { run }) {
    const naming = {
      id: "F2",
      severity: "P3",
      kind: "judgment",
      file: "retry.js",
      line: 1,
      title: "Use an options object",
    };
    rig.model.will(answer("Two findings.", [BUG, naming]));
    await rig.ok("review");
    rig.model.will(answer("Attempts do count from 1.", [naming], [{ id: "F1", as: "withdrawn" }]));
    await run("review", "--held", "F1=The limit counts retries, see upload.js:8", "--held", "F2=It has one caller");
  },
  async "keeping-proofs"(rig, { run, say, lines }) {
    rig.model.will({ run: writeProof("test/retry.sh", PROOF) }).will(answer("One bug.", [PROVED]));
    await run("review");
    say("You read the test with findings --patch, keep it, and fix retry.js.");
    rig.write("../proofs.patch", (await rig.cli("findings", "--patch")).stdout);
    rig.sh("git apply ../proofs.patch");
    lines.push("$ codex-pane findings --patch | git apply\n");
    rig.write("retry.js", retry("<"));
    rig.model.will(answer("The fix is right."));
    await run("review", "--fixed", "F1");
  },
  async "pushing-and-ci"(rig, { run, push }) {
    await push("git push origin retry");
    rig.model.will(answer("No findings."));
    await run("review");
    await push("git push origin retry");
    await run("report", "--out", "../body.md");
    await run("gate", "--receipt", "../body.md");
  },
  async "stacked-branches"(rig, { run, git, say }) {
    rig.model.otherwise = () => [answer("No findings.")];
    await rig.ok("review");
    rig.sh("git push -q origin retry");
    git("git switch -c backoff");
    say("You add backoff.js and commit it.");
    rig.write("backoff.js", "export const delay = (attempt) => 2 ** attempt;\n");
    rig.sh("git add .; git commit -qm 'Back off'");
    await run("review", "--base", "retry");
    await run("gate");
  },
};

export const GUIDES = Object.keys(PLAYS);

export async function playGuide(rig, name) {
  const transcript = begin(rig);
  await PLAYS[name](rig, transcript);
  return transcript.lines.join("");
}
