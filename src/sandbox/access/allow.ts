// Reads CODEX_PANE_ALLOW, with which a user gives the reviewer a toolchain or a variable that our lists miss.
import { homedir } from "node:os";
import { resolve } from "node:path";
import { Failure } from "../../base/failure.ts";

export const ALLOW_VARIABLE = "CODEX_PANE_ALLOW";

export interface Allowed {
  paths: string[];
  variables: string[];
}

/** Splits the colon-separated list. Throws a usage error for an entry that is neither a full path nor a name. */
export function readAllowed(list = ""): Allowed {
  const allowed: Allowed = { paths: [], variables: [] };
  for (const entry of list.split(":").map((each) => each.trim())) {
    if (/^~?\//.test(entry)) allowed.paths.push(resolve(entry.replace(/^~/, homedir)));
    else if (/^[A-Za-z_]\w*$/.test(entry)) allowed.variables.push(entry);
    else if (entry !== "") {
      const message = `${ALLOW_VARIABLE} takes full paths and names of variables, separated by colons, not "${entry}"`;
      throw new Failure({ cause: "usage", message });
    }
  }
  return allowed;
}
