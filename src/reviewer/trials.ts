// The steps of a review that `doctor` can take without a model.
import { existsSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Check, fail, ok, warn } from "../base/check.ts";
import { draftBeside, PRIVATE_FILE, removeFolder, stateFolder } from "../base/files.ts";
import { quote } from "../base/shell.ts";
import { lastLines } from "../base/text.ts";
import { PROBE_MS, PROOF_MS } from "../base/timings.ts";
import { runConfined } from "../codex/sandbox.ts";
import { TESTED_VERSIONS } from "../codex/versions.ts";
import type { Checkout } from "../git/checkout.ts";
import { packObjects } from "../git/objects.ts";
import { git, withObjects } from "../git/run.ts";
import { ScratchRepository } from "../git/scratch.ts";
import { findSecrets } from "../git/secrets.ts";

const UPGRADE = `npm install -g @openai/codex@${TESTED_VERSIONS[0]}`;

/** A line of shell would not do: a program can be unable to print where the shell can. */
const PROOF = `if node --version >/dev/null 2>&1; then node -e 'console.log("printed by " + "Node"); process.exit(3)'
elif python3 --version >/dev/null 2>&1; then python3 -c 'print("printed by " + "Python"); exit(3)'
else echo "printed by the shell"; exit 3; fi`;

/** Stores a blob where a review stores its own, and removes it. It throws what the review would. */
export async function storeSnapshot(checkout: Checkout): Promise<string> {
  const folder = draftBeside(checkout.git ? join(checkout.git.common, "codex-pane") : join(stateFolder(), "reviews"));
  try {
    using scratch = new ScratchRepository(checkout, []);
    const ids = await scratch.storeUnconverted([Buffer.from(crypto.randomUUID())]);
    await packObjects(scratch.repository, ids, folder);
    using reader = new ScratchRepository(checkout, []);
    await git(withObjects(reader.repository, [folder]), ["cat-file", "blob", ...ids]);
    return "can be stored";
  } finally {
    if (existsSync(folder)) removeFolder(folder);
  }
}

/** Runs a proof in the checkout itself. Without `mustRun`, a review goes on when its sandbox cannot start. */
export async function checkProofs(root: string, { mustRun }: { mustRun: boolean }): Promise<Check> {
  const result = await runConfined(root, PROOF, { timeoutMs: PROOF_MS });
  const program = /^printed by (.+)$/m.exec(result.output)?.[1];
  if (result.is === "exited" && result.code === 3 && program) return ok("proofs", `one ran with ${program}`);
  const what = {
    exited: "their output or exit code is lost",
    "timed-out": "none ends in time",
    "not-run": "none can run",
  };
  const detail = `${what[result.is]}\n${lastLines(result.output, 3)}`;
  return (mustRun || result.is !== "not-run" ? fail : warn)("proofs", detail, `mend that, or ${UPGRADE}`);
}

/** `fault` is why the trial launch went without the profile, if it did. */
export async function checkConfinement(root: string, fault: string | undefined): Promise<Check> {
  if (fault) return warn("confinement", `the profile fails here, so the reviewer can read secrets\n${fault}`, UPGRADE);
  const { exposed } = await findSecrets(root);
  if (exposed.length === 0) return tryProfile();
  const detail = `too many secrets to hide one by one: ${exposed.length} can be read, such as ${exposed[0]}`;
  return warn("confinement", detail, "keep them in a folder that has no source code");
}

/** On a made-up checkout, so that no real secret is read if the profile does not hold. */
async function tryProfile(): Promise<Check> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "codex-pane-")));
  try {
    writeFileSync(join(root, ".env"), "LEAKED", { mode: PRIVATE_FILE });
    const probe = `cd ${quote(root)}; cat .env; touch written && echo WRITTEN; touch "$TMPDIR/scratch"`;
    const result = await runConfined(root, probe, { timeoutMs: PROBE_MS });
    if (result.is === "exited" && result.code === 0 && !/LEAKED|WRITTEN/.test(result.output))
      return ok("confinement", "secrets are hidden, and only a scratch folder is writable");
    const what = result.is === "exited" ? "does not hold" : "could not be tried";
    return warn("confinement", `the permission profile ${what}\n${lastLines(result.output, 3)}`, UPGRADE);
  } finally {
    removeFolder(root);
  }
}
