// What the start commit says about the changed files: the project's rules, and their attributes. A change can rewrite
// neither for its own review.
import { readBlobs } from "../../git/objects.ts";
import type { ScratchRepository } from "../../git/scratch.ts";
import { ATTRIBUTES } from "./skip.ts";
import { repositoryOf, type Workspace } from "./workspace.ts";

export interface Rule {
  path: string;
  text: string;
}

export interface StartFiles {
  rules: Rule[];
  attributes: Map<string, Record<string, string>>;
}

const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const ALL_RULES_BYTES = 16_000;
const LARGEST_FILE = 1 << 18;
/** A symlink's content, or a file that only points to another. */
const POINTER = /^@?\S+\.md$/;

export async function readStartFiles(
  workspace: Workspace,
  scratch: ScratchRepository,
  start: string | null,
  paths: string[],
): Promise<StartFiles> {
  if (!start) return { rules: [], attributes: new Map() };
  const folders = foldersOnTheWay(paths);
  const rulePaths = ["REVIEW.md", ...folders.flatMap((folder) => RULE_FILES.map((name) => folder + name))];
  const attributePaths = folders.map((folder) => `${folder}.gitattributes`);
  const names = [...rulePaths, ...attributePaths].map((path) => `${start}:${path}`);
  const blobs = await readBlobs(repositoryOf(workspace), names, LARGEST_FILE);
  const existing = (wanted: string[]): [string, Buffer][] =>
    wanted.flatMap((path) => {
      const blob = blobs.get(`${start}:${path}`);
      return blob ? [[path, blob.start]] : [];
    });

  const attributeFiles = existing(attributePaths);
  const matter = attributeFiles.some(([, content]) => ATTRIBUTES.some((name) => content.includes(name)));
  return {
    rules: withinCap(existing(rulePaths)),
    attributes: matter ? await scratch.readAttributes(new Map(attributeFiles), ATTRIBUTES, paths) : new Map(),
  };
}

/** Outermost first, each with its final slash. */
function foldersOnTheWay(paths: string[]): string[] {
  const folders = new Set([""]);
  for (const path of paths) {
    for (let cut = path.indexOf("/"); cut >= 0; cut = path.indexOf("/", cut + 1)) folders.add(path.slice(0, cut + 1));
  }
  return [...folders];
}

/** The short files stay whole, and the long ones share what is left. */
function withinCap(files: [string, Buffer][]): Rule[] {
  const texts = files.map(([path, content]) => ({ path, text: new TextDecoder().decode(content).trim() }));
  const rules = texts.filter(({ text }, index) => {
    const isCopy = texts.findIndex((other) => other.text === text) < index;
    return text !== "" && !POINTER.test(text) && !isCopy;
  });
  let left = ALL_RULES_BYTES;
  for (const [index, rule] of rules.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.floor(left / (rules.length - index));
    if (rule.text.length > share) rule.text = `${rule.text.slice(0, share)}\n[The rest is left out.]`;
    left -= Math.min(share, rule.text.length);
  }
  return rules;
}
