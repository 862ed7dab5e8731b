// Hands the work's proof files to the author, as a patch against the present files.
import { join } from "node:path";
import type { Context } from "../../base/context.ts";
import type { Checkout } from "../../git/checkout.ts";
import { patchBetween } from "../../git/patch.ts";
import { ScratchRepository } from "../../git/scratch.ts";
import { readRegularFile } from "../../reviewer/index.ts";
import { lookAtBranch } from "../change/look.ts";
import { loopsToTell, select } from "../core/select.ts";
import { MOST_COMPARED } from "../diff/limit.ts";
import { openWorkspace } from "../scope/workspace.ts";
import { proofFilesOf } from "../store/proof-files.ts";

/**
 * Returns the patch and, in `files`, the paths of all the work's proof files. The patch leaves out the files that are
 * identical in the checkout.
 */
export async function proofPatch(context: Context, checkout: Checkout): Promise<{ patch: string; files: string[] }> {
  const workspace = await openWorkspace(context, checkout);
  const change = await lookAtBranch(workspace);
  const loops = loopsToTell(select(workspace.store.ledger, change), change);
  const files = proofFilesOf(workspace.store, { loops }).map(({ path, base64, isExecutable }) => ({
    path,
    before: readRegularFile(join(checkout.root, path), MOST_COMPARED),
    after: { content: Buffer.from(base64, "base64"), isExecutable },
  }));
  using scratch = new ScratchRepository(checkout, []);
  return { patch: await patchBetween(scratch, files), files: files.map(({ path }) => path) };
}
