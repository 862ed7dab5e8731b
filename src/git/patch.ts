// Writes a patch that `git apply` takes, between two versions of some files.
import { join } from "node:path";
import { writePrivately } from "../base/files.ts";
import { showControls } from "../base/text.ts";
import { git } from "./run.ts";
import type { ScratchRepository } from "./scratch.ts";
import { EXECUTABLE, PLAIN } from "./versions.ts";

export interface FileContent {
  content: Buffer;
  isExecutable: boolean;
}

/** A file that would not survive being printed, such as one with CRLF or a control character, gets a binary patch. */
export async function patchBetween(
  { repository, root }: ScratchRepository,
  files: { path: string; before?: FileContent; after: FileContent }[],
): Promise<string> {
  const treeOf = async (side: "before" | "after"): Promise<string> => {
    const entries: string[] = [];
    for (const { path, [side]: file } of files) {
      if (!file) continue;
      const id = await git(repository, ["hash-object", "-w", "--stdin"], { stdin: file.content });
      entries.push(`${file.isExecutable ? EXECUTABLE : PLAIN} ${id.trim()}\t${path}\0`);
    }
    await git(repository, ["update-index", "-z", "--index-info"], { stdin: entries.join("") });
    return (await git(repository, ["write-tree"])).trim();
  };
  const trees = [await treeOf("before"), await treeOf("after")];
  const patches: string[] = [];
  for (const { path, before, after } of files) {
    const isText = [before, after].every((file) => !file || isPrintable(file.content));
    writePrivately(join(root, ".git/info/attributes"), isText ? "" : "* -diff\n");
    patches.push(await git(repository, ["diff-tree", "--patch", "--binary", ...trees, "--", `:(literal)${path}`]));
  }
  return patches.join("");
}

function isPrintable(content: Buffer): boolean {
  return Buffer.from(showControls(content.toString())).equals(content);
}
