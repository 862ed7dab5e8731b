// Finds the project's rules where Claude Code and Codex find them. They are read from the start commit, so a change
// cannot rewrite the rules of its own review, and no import can lead out of the repository.
import { posix } from "node:path";
import { asObject } from "../../base/json.ts";
import { looksSecret } from "../../base/secrets.ts";
import { readBlobs } from "../../git/objects.ts";
import { gitRecords } from "../../git/run.ts";
import { repositoryOf, type Workspace } from "../scope/workspace.ts";
import { foldersOnTheWay } from "./attributes.ts";
import { encodingOf } from "./readable.ts";
import { isBinary } from "./skip.ts";

export interface Rule {
  path: string;
  text: string;
  /** Whether the end of the file was cut off to fit in the brief. */
  isCut?: boolean;
}

const IN_EACH_FOLDER = ["AGENTS.md", "CLAUDE.md"];
const RULES_FOLDER = ".claude/rules/";
const ALL_RULES_BYTES = 16_000;
const LARGEST_FILE = 1 << 18;
/** Claude Code follows imports this many steps deep. */
const IMPORT_DEPTH = 5;
/** Matches the content of a symbolic link, or of a file that only points to another. */
const POINTER = /^@?(\S+\.md)$/;
const FRONT_MATTER = /^--- *\n(.*?)\n--- *(?:\n|$)/s;

/** Reads the rules that apply to the changed files in `paths`. For a plan, `paths` is empty. */
export async function readRules(workspace: Workspace, start: string | null, paths: string[]): Promise<Rule[]> {
  if (!start) return [];
  const repository = repositoryOf(workspace);
  const listed = await gitRecords(repository, ["ls-tree", "-rz", "--name-only", start, "--", RULES_FOLDER]);
  let wanted = [
    "REVIEW.md",
    ".claude/CLAUDE.md",
    ...foldersOnTheWay(paths).flatMap((folder) => IN_EACH_FOLDER.map((name) => folder + name)),
    ...listed.filter((path) => path.endsWith(".md")),
  ];
  const tried = new Set<string>();
  const rules: Rule[] = [];
  for (let depth = 0; depth <= IMPORT_DEPTH && wanted.length > 0; depth++) {
    for (const path of wanted) tried.add(path);
    const blobs = await readBlobs(
      repository,
      wanted.map((path) => `${start}:${path}`),
      LARGEST_FILE,
    );
    const found = wanted.flatMap((path) => {
      const content = blobs.get(`${start}:${path}`)?.start;
      return (content && !isBinary(path, content) && ruleFrom(path, content, paths)) || [];
    });
    rules.push(...found);
    wanted = [...new Set(found.flatMap(importsOf)).difference(tried)];
  }
  return withinLimit(rules);
}

/**
 * Parses a rule file. A file in the rules folder may limit itself to certain paths, in which case this returns
 * undefined unless one of the changed files matches.
 */
function ruleFrom(path: string, content: Buffer, changed: string[]): Rule | undefined {
  const text = new TextDecoder(encodingOf(content)).decode(content).replace(/\r\n?/g, "\n").trim();
  const [whole = "", yaml = ""] = (path.startsWith(RULES_FOLDER) && FRONT_MATTER.exec(text)) || [];
  const globs = patternsIn(yaml).map((pattern) => new Bun.Glob(pattern));
  const applies = globs.length === 0 || globs.some((glob) => changed.some((file) => glob.match(file)));
  return applies ? { path, text: text.slice(whole.length).trim() } : undefined;
}

/**
 * Reads the path patterns from a rule's front matter. Returns none if the front matter cannot be parsed, so that the
 * rule applies everywhere, which does less harm than dropping it.
 */
function patternsIn(yaml: string): string[] {
  try {
    const patterns = [asObject(Bun.YAML.parse(yaml)).paths].flat().filter((each) => typeof each === "string");
    // A `paths` string may list several globs with commas. A comma inside braces, as in `*.{ts,tsx}`, does not split it.
    return patterns
      .flatMap((each) => each.split(/,(?![^{]*\})/))
      .map((pattern) => pattern.trim().replace(/^\.?\/|\/$/g, ""))
      .flatMap((pattern) => [pattern, `${pattern}/**`, ...(pattern.includes("/") ? [] : [`**/${pattern}`])]);
  } catch {
    return [];
  }
}

/** Lists the repository's files that a rule imports with `@`. An `@` in a code span or a code block imports nothing. */
function importsOf({ path, text }: Rule): string[] {
  const prose = text.replace(/^(```|~~~).*?^\1|`[^`\n]*`/gms, "");
  const named = [...prose.matchAll(/(?<=^|\s)@((?:\\ |\S)+)/g)].map(([, name = ""]) => name.replaceAll("\\ ", " "));
  return [...named, ...(POINTER.exec(text)?.slice(1) ?? [])]
    .map((name) => name.replace(/#.*|[.,;:!?)]+$/, ""))
    .filter((name) => !/^[/~]/.test(name))
    .map((name) => posix.join(posix.dirname(path), name))
    .filter((target) => !/^\.\.?(\/|$)/.test(target) && !looksSecret(target));
}

/** Fits the rules into the size limit. Short files stay whole, and long files share the remaining space. */
function withinLimit(all: Rule[]): Rule[] {
  const rules = all.filter(({ text }, index) => {
    const isCopy = all.findIndex((other) => other.text === text) < index;
    return text !== "" && !POINTER.test(text) && !isCopy;
  });
  const sizeOf = ({ text }: Rule): number => Buffer.byteLength(text);
  let left = ALL_RULES_BYTES;
  for (const [index, rule] of rules.toSorted((a, b) => sizeOf(a) - sizeOf(b)).entries()) {
    const share = Math.floor(left / (rules.length - index));
    const { read, written } = new TextEncoder().encodeInto(rule.text, new Uint8Array(share));
    left -= written;
    if (read < rule.text.length)
      Object.assign(rule, { text: `${rule.text.slice(0, read)}\n[The rest is left out.]`, isCut: true });
  }
  return rules;
}
