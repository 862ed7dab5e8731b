// The files and the git commands of a sequence. No two lines are equal, so a line's text says which one it is.
import { PreparedRig } from "../prepared-rig.ts";
import { push } from "../push.ts";

export const FILES = ["a.ts", "b.ts"];
const NOT_ON_MAIN = "! git merge-base --is-ancestor HEAD main";

/** The formatter breaks each of the author's lines in two. This joins them again, in a file or in a patch. */
export function unformat(text) {
  return text.replace(/^([+ -]?)(mine \d+)\n\1 {2}(of \d+);$/gm, "$1$2 $3");
}

export class Repository extends PreparedRig {
  /** Every changed line that main has ever had in its files. */
  landed = new Set();
  #counter = 0;
  #change;
  #lastFix = {};

  constructor() {
    super();
    // With one date for all commits, a sequence makes the same ones each time.
    Object.assign(this.env, { GIT_AUTHOR_DATE: "@2000000000 +0000", GIT_COMMITTER_DATE: "@2000000000 +0000" });
  }

  /** The pushed `main` is one commit ahead of both work branches, so that there is something to rebase onto. */
  prepare() {
    const writeAll = (top) => {
      for (const file of FILES) {
        this.write(file, top + Array.from({ length: 16 }, (_, index) => `first ${file} ${index}\n`).join(""));
      }
    };
    writeAll("");
    this.sh("git add .; git commit -qm base; git branch one; git branch two");
    writeAll("upstream\n");
    this.sh(`git commit -qam upstream; git init -q --bare ../remote; git remote add origin ../remote
      git push -qu origin main; git switch -q one`);
  }

  /** The branch's name, or "HEAD" if it is detached. */
  get label() {
    return /refs\/heads\/(.*)/.exec(this.read(".git/HEAD"))?.[1] ?? "HEAD";
  }

  /** Where a local main is ahead of the pushed one, the start may be either, so `widest` has what both would give. */
  get change() {
    this.#change ??= this.#look();
    return this.#change;
  }

  linesOf(file) {
    return unformat(this.read(file)).trimEnd().split("\n");
  }

  /** Where the line stands in the file as it is formatted now. */
  numberOf(file, line) {
    const start = line.split(" of ")[0];
    return (
      1 +
      this.read(file)
        .split("\n")
        .findIndex((each) => each === line || each === start)
    );
  }

  format() {
    for (const file of FILES) this.write(file, this.read(file).replace(/^(mine \d+) (of \d+)$/gm, "$1\n  $2;"));
    this.#forget();
  }

  edit({ file, line, kind }) {
    this.#splice(FILES[file], line, kind === "add" ? 0 : 1, ...(kind === "remove" ? [] : [this.#newLine()]));
  }

  /** A fault is there while its line is, unless any file has a guard against it. */
  hasFault({ line, number }) {
    const lines = FILES.flatMap((file) => this.linesOf(file));
    return lines.includes(line) && !lines.some((each) => each.endsWith(` guards ${number}`));
  }

  mend(fault, how) {
    if (!this.hasFault(fault)) return;
    const line = this.#newLine();
    if (how === "elsewhere") {
      this.#lastFix = {
        file: FILES.find((file) => file !== fault.file),
        line: `${line} guards ${fault.number}`,
        was: [],
      };
      this.#splice(this.#lastFix.file, 8, 0, this.#lastFix.line);
    } else {
      this.#lastFix = { file: fault.file, line, was: [fault.line] };
      this.#splice(fault.file, this.linesOf(fault.file).indexOf(fault.line), 1, line);
    }
  }

  undoFix() {
    const { file = FILES[0], line, was } = this.#lastFix;
    const index = this.linesOf(file).indexOf(line);
    if (index >= 0) this.#splice(file, index, 1, ...was);
  }

  commit() {
    this.#try(`git commit -qam 'work ${this.#counter++}'`);
  }

  commitOneFile({ file }) {
    this.#try(`git commit -qm 'part ${this.#counter++}' ${FILES[file]} && git stash -q`);
  }

  amend() {
    this.#try(`${NOT_ON_MAIN} && git commit -qa --amend -m 'amended ${this.#counter++}'`);
  }

  putBack({ file }) {
    this.#try(`git checkout -q HEAD ${FILES[file]}`);
  }

  revert() {
    this.commit();
    this.#try(`${NOT_ON_MAIN} && git revert --no-edit HEAD`, "git reset -q --hard");
  }

  /** It pops the stash if there is nothing to put into it. */
  stash() {
    this.#try("if git diff --quiet HEAD; then git stash pop -q; else git stash -q; fi", "git reset -q --hard");
  }

  rebase() {
    this.commit();
    this.#try("git rebase -q main", "git rebase --abort");
  }

  switch() {
    const other = this.label === "one" ? "two" : "one";
    this.#try(`git switch -q ${other}`, `git commit -qam left; git switch -q ${other} || git switch -qc ${other} main`);
  }

  branchOff() {
    this.#try(`git switch -qc new-${this.#counter++}`);
  }

  /** Starts a branch on top of this one, with a commit of its own. */
  stack(step) {
    this.commit();
    this.branchOff();
    this.edit(step);
    this.commit();
  }

  goBack() {
    this.commit();
    this.#try("git switch -q -");
  }

  dropLastCommit() {
    this.#try(`${NOT_ON_MAIN} && git reset -q --hard HEAD~`);
  }

  /** The work is squashed onto a new branch, and edited once more before it is committed. */
  squash(step) {
    this.commit();
    const squash = `tip=$(git rev-parse HEAD) && git switch -qc squash-${this.#counter++} main && git merge -q --squash $tip`;
    this.#try(`${NOT_ON_MAIN} && ${squash}`, "git reset -q --hard");
    this.edit(step);
    this.commit();
  }

  detach() {
    this.#try("git switch -q --detach");
  }

  rename() {
    if (this.label !== "main") this.#try(`git branch -m renamed-${this.#counter++}`);
  }

  /** The work is thrown away, and its branch's name starts again from main. */
  reuseName() {
    this.startAgain(this.label);
  }

  startAgain(label) {
    const renewal = label === "HEAD" ? "" : `&& git branch -qD ${label} && git switch -qc ${label}`;
    this.#try(label === "main" ? "git reset -q --hard" : `git switch -qf --detach main ${renewal}`);
  }

  cherryPick() {
    this.commit();
    const pick = `tip=$(git rev-parse HEAD) && git switch -qc pick-${this.#counter++} main && git cherry-pick -x $tip`;
    this.#try(`${NOT_ON_MAIN} && ${pick}`, "git cherry-pick --abort");
  }

  merge({ style }) {
    this.commit();
    const merge = `tip=$(git rev-parse HEAD) && git switch -q main && git merge -q --no-edit ${style} $tip`;
    this.#try(style === "--squash" ? `${merge} && git commit -qm squashed` : merge, "git reset -q --hard");
  }

  /** The lines that HEAD has changed since it left the pushed main. */
  get tipLines() {
    return readDiff(this.sh("git diff origin/main...HEAD")).lines;
  }

  /** Pushes HEAD through the hook. Main is only moved forwards, and the local one goes along. */
  async pushHead(to) {
    const { label, tipLines } = this;
    const isToMain = label === "main" || (to === "main" && this.sh("git rev-list HEAD..main") === "");
    const result = await push(this, `git push -f origin HEAD:refs/heads/${isToMain ? "main" : label.toLowerCase()}`);
    if (result.code === 0 && isToMain) {
      this.landed = this.landed.union(tipLines);
      this.sh("git update-ref refs/heads/main HEAD");
    }
    this.#forget();
    return result;
  }

  /** Runs a git command that the tool has advised. */
  obey(command) {
    this.sh(command);
    this.#forget();
  }

  /** A clone of the remote, with HEAD checked out as a forge would have it. */
  cloneHead() {
    this.sh(`rm -rf ../clone; git clone -qn ../remote ../clone; cd ../clone
      git fetch -q ../repo HEAD; git switch -q --detach FETCH_HEAD`);
    return `${this.root}/clone`;
  }

  #newLine() {
    return `mine ${this.#counter} of ${this.#counter++}`;
  }

  #splice(file, ...args) {
    this.write(
      file,
      `${this.linesOf(file)
        .toSpliced(...args)
        .join("\n")}\n`,
    );
    this.#forget();
  }

  /** Git may refuse, as for a conflict. The step then ends with `recovery`. */
  #try(script, recovery = ":") {
    this.sh(`set +e; { ${script}; } || { ${recovery}; }; exit 0`);
    this.#forget();
  }

  #forget() {
    this.#change = undefined;
    if (this.label === "main") this.landed = this.landed.union(this.change.lines);
  }

  #look() {
    const { label } = this;
    const isMainAhead = this.read(".git/refs/heads/main") !== this.read(".git/refs/remotes/origin/main");
    const script = `git diff --name-only HEAD; echo =====; git log -p --format=%H origin/main..HEAD
      echo =====; git diff --merge-base origin/main
      ${isMainAhead ? "echo =====; git diff --merge-base main" : ""}`;
    const [edited, history, ofPushed, ofLocal = ofPushed] = this.sh(script).split(/^=====\n?/m);
    const [wide, local] = [readDiff(ofPushed), readDiff(ofLocal)];
    const near = label === "main" ? wide : local;
    const versions = Object.fromEntries(FILES.map((file) => [file, this.read(file)]));
    const paths = wide.paths.intersection(near.paths);
    return {
      label,
      versions,
      paths,
      patches: wide.patches,
      lines: wide.lines.intersection(near.lines),
      /** Those that any review has in scope, even one that measures against the local main. */
      ownLines: wide.lines.intersection(local.lines),
      hasOneStart: Bun.deepEquals(wide.patches, local.patches),
      widest: {
        paths: wide.paths.union(local.paths).union(new Set(edited.match(/.+/g))),
        marks: new Set([
          ...(history.match(/^\w{40}$/gm) ?? []),
          ...wide.allLines.union(local.allLines),
          ...[...wide.paths.union(local.paths)].map((path) => versions[path]),
        ]),
        /** What its commits have changed, even if a later one has taken it back. */
        committed: readDiff(history).lines,
        mayBeEmpty: wide.paths.size === 0 || local.paths.size === 0,
      },
    };
  }
}

/** `lines` has what the author added and what the author removed of the first lines, each with its sign. */
function readDiff(diff) {
  const files = diff.split(/^diff --git a\//m).slice(1);
  const bodyOf = (text) => text.slice(text.indexOf("\n@@")).replace(/^@@.*/gm, "@@").trimEnd();
  const patches = Object.fromEntries(files.map((text) => [text.split(" ")[0], bodyOf(text)]));
  return {
    patches,
    paths: new Set(Object.keys(patches)),
    lines: new Set(unformat(diff).match(/^(\+mine|-first) .*/gm)),
    allLines: new Set(unformat(diff).match(/^[+-]\w.*/gm)),
  };
}

/** Whether two changes surely have a file in common: in the same version, or with the same patch. */
export function shareAFile(one, other) {
  return [...one.paths.intersection(other.paths)].some((path) => isSameIn(path, one, other));
}

export function isSameChange(one, other) {
  const hasSamePaths = one.paths.size > 0 && one.paths.symmetricDifference(other.paths).size === 0;
  return hasSamePaths && [...one.paths].every((path) => isSameIn(path, one, other));
}

function isSameIn(path, one, other) {
  const isSamePatch = one.hasOneStart && other.hasOneStart && one.patches[path] === other.patches[path];
  return isSamePatch || one.versions[path] === other.versions[path];
}
