import { gitRecords } from "./run.ts";

/** What git makes of a checkout's files. Paths are from its root, and a folder's has no slash at its end. */
export interface Listing {
  tracked: string[];
  /** An ignored folder stands for all that is in it. */
  ignored: string[];
}

export async function listCheckout(root: string): Promise<Listing> {
  const [tracked, ignored] = await Promise.all([
    gitRecords(root, ["ls-files", "-z"]),
    gitRecords(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]),
  ]);
  return { tracked, ignored: ignored.map((path) => path.replace(/\/$/, "")) };
}
