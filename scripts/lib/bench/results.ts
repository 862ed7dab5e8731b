// How much Claude has to read of a round with many findings.
import { fenced, sourceLines } from "../../../test/support/answers.ts";
import { LONG_FILE, longFindings } from "../../../test/support/long-findings.ts";

export async function short(rig) {
  const summary =
    "The proration is right in the middle of a period, but it fails at both ends, and the preview repeats each of those faults.";
  rig.write(LONG_FILE, sourceLines(200));
  rig.model.willRead(fenced({ reviewed: true, summary, findings: longFindings(12) }));
  const { stdout, stderr } = await rig.cli("review");
  if (stdout.match(/Proof \(reproduced\)/g)?.length !== 12) throw new Error(stdout + stderr);
  return `${Buffer.byteLength(stdout + stderr)} bytes (what Claude reads for 12 findings with proofs of 15 lines)`;
}
