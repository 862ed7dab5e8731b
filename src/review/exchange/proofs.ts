// A finding's proof is run by us, and its result is a fact that nobody's word overrules.
import { Failure } from "../../base/failure.ts";
import { Deadline } from "../../base/time.ts";
import { LEAST_PROOF_MS, PROOF_MS } from "../../base/timings.ts";
import type { Workspace } from "../change/workspace.ts";
import { bySeverity, type Closing, isAtLeast } from "../core/finding.ts";
import { isBinding, isFailing, judgeProof, retire, untried } from "../core/proof.ts";
import type { Entry } from "../core/records.ts";
import { isListed } from "../core/standing.ts";
import type { Helpers } from "../round/advance.ts";

const AT_ONCE = 4;
/** Each may take its whole time limit, and a model may list any number. The worst findings come first. */
const MOST_NEW = 20;

/** The proofs of one verdict. A result counts only if the files were those under review before and after it ran. */
export class ProofRunner {
  /** The ids of the findings whose proofs once reproduced, and have not been met now. */
  readonly unmet = new Set<string>();
  /** A result did not count, because the files in scope had changed. */
  isStale = false;
  readonly #deadline: Deadline;

  constructor(
    private readonly workspace: Workspace,
    private readonly helpers: Helpers,
    private readonly haveFilesChanged: () => Promise<boolean>,
  ) {
    const leftMs = helpers.deadline?.leftMs ?? Number.POSITIVE_INFINITY;
    this.#deadline = new Deadline(workspace.context.clock, Math.max(leftMs, LEAST_PROOF_MS));
  }

  /** Runs the findings' proofs, and records the results. One of `retirable` that fails is retired. */
  async run(findings: Entry[], retirable = new Set<string>()): Promise<void> {
    if (findings.length === 0) return;
    await this.#checkFiles();
    const queue = findings.values();
    const work = async (): Promise<void> => {
      for (const entry of queue) await this.#prove(entry, retirable.has(entry.id));
    };
    // The others end first, so that their results are kept and nothing outlives the call.
    const ends = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
    for (const end of ends) if (end.status === "rejected") throw end.reason;
  }

  async #prove({ id, repro, proof: earlier }: Entry, isRetirable: boolean): Promise<void> {
    if (!repro) return;
    const { journal, context } = this.workspace;
    const binds = isBinding(earlier);
    const timeoutMs = Math.min(PROOF_MS, Math.ceil(this.#deadline.leftMs));
    const outOfTime = new Failure({ cause: "proof-unfinished", id });
    if (timeoutMs === 0) throw outOfTime;

    context.report.progress(`running the proof of ${id}`);
    const result = this.isStale
      ? undefined
      : await this.helpers.runConfined(repro.command, { timeoutMs, shows: repro.shows });
    if (result?.is === "timed-out" && timeoutMs < PROOF_MS) throw outOfTime;
    if (result?.is === "not-run" && binds) throw new Failure({ cause: "proof-not-run", id, quote: result.output });
    await this.#checkFiles();

    if (result && !this.isStale) {
      const judged = judgeProof(repro, binds, result);
      const proof = isRetirable && isFailing(judged) ? retire(judged) : judged;
      if (isFailing(proof)) this.unmet.add(id);
      journal.append(() => [{ type: "proved", id, proof }]);
    } else if (!binds) {
      const proof = untried(repro, "the files in scope were no longer those under review");
      journal.append(() => [{ type: "proved", id, proof }]);
    } else if (isFailing(earlier)) this.unmet.add(id);
  }

  async #checkFiles(): Promise<void> {
    if (!this.isStale && (await this.haveFilesChanged())) this.isStale = true;
  }
}

/** The findings whose proofs have not run yet. */
export function withNewProofs(findings: Entry[]): Entry[] {
  return findings
    .filter((entry) => isListed(entry) && entry.repro && (!entry.proof || entry.proof.isUntried))
    .sort(bySeverity)
    .slice(0, MOST_NEW);
}

/** The findings, of any loop, that are to close as fixed though their proofs failed when they last ran. */
export function closedInSpiteOfProofs(findings: Entry[], closings: Closing[]): Entry[] {
  const fixed = new Set(closings.filter(({ as }) => as === "fixed").map(({ id }) => id));
  return findings.filter(({ id, proof }) => fixed.has(id) && isFailing(proof));
}

/** The findings whose proofs must pass if the verdict is to be clean. */
export function withBindingProofs(findings: Entry[], until: Entry["severity"] = "P3"): Entry[] {
  return findings.filter(
    ({ proof, status, severity }) =>
      isBinding(proof) && status !== "withdrawn" && status !== "accepted" && isAtLeast(severity, until),
  );
}
