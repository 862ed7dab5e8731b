// Findings with proofs, about the change that `reviewing` makes.
import { dirname } from "node:path";
import { quote } from "../../src/base/shell.ts";
import { finding, listing } from "./answers.ts";

export const proved = (id, command, shows = "changed") => finding(id, { repro: { command, shows } });
export const BUG = proved("F1", "! grep changed a.ts");
export const proofsOf = ({ findings }) => findings.map(({ proof }) => proof?.status);

export async function raise(rig, ...findings) {
  rig.model.willRead(listing(...findings));
  return rig.json("review");
}

/** A shell command with which a reviewer writes a file into its proof folder. */
export const writeProof = (path, text) =>
  `mkdir -p "$CODEX_PANE_PROOFS"/${quote(dirname(path))} && printf %s ${quote(text)} >"$CODEX_PANE_PROOFS"/${quote(path)}`;
