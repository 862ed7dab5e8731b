// Findings with proofs, about the change that `reviewing` makes.
import { finding, listing } from "./answers.ts";

export const proved = (id, command, shows = "changed") => finding(id, { repro: { command, shows } });
export const BUG = proved("F1", "! grep changed a.ts");
export const proofsOf = ({ findings }) => findings.map(({ proof }) => proof?.status);

export async function raise(rig, ...findings) {
  rig.model.willRead(listing(...findings));
  return rig.json("review");
}
