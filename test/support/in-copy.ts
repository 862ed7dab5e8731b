// Running commands as proofs and as the reviewer's own, through the built executable and the real Codex.
import { realpathSync } from "node:fs";
import { quote } from "../../src/base/shell.ts";
import { finding, listing } from "./answers.ts";
import { EXECUTABLE } from "./programs.ts";

/** The words that the brief names. */
export const WAY_IN = `${quote(realpathSync(EXECUTABLE))} in-copy --`;

/** Findings with these proofs, each given as `[command, shows]`. */
export function withProofs(...proofs) {
  return proofs.map(([command, shows], index) => finding(`F${index + 1}`, { repro: { command, shows } }));
}

/** What the reviewer gets from a command of its own. */
export async function asReviewer(rig, command, ...flags) {
  rig.model.will({ run: command }).will("Done.");
  await rig.ok("ask", ...flags, "Try it.");
  return JSON.parse(rig.model.requests.at(-1).toolOutput);
}

/** Runs the command as the proof of a new finding, and returns its output. The checkout must have a change. */
export async function asProof(rig, command) {
  const title = crypto.randomUUID();
  const repro = { command: `echo START; ${command}\nfalse`, shows: "START" };
  rig.model.willRead(listing(finding("F1", { title, repro })));
  const { findings } = await rig.json("review", "--new");
  return findings.find((each) => each.title === title).proof.output.replace(/^START\n?/, "");
}

/** Every file's path, kind, mode, time and content, but for git's own. */
export function fingerprint(rig) {
  const files = `find . -path ./.git -prune -o`;
  return rig.sh(`${files} -exec ls -ldn {} + | sort | cksum; ${files} -type f -exec cksum {} + | sort | cksum`);
}

/** The copies that are in any scratch folder. */
export function copiesIn(rig) {
  const pattern = "{scratch/*,proofs/*/scratch}/codex-pane-copies/{copy,spent}-*";
  return [...new Bun.Glob(pattern).scanSync({ cwd: rig.workFolder, dot: true, onlyFiles: false })];
}
