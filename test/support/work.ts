// The rig of the ledger's scenarios: a pushed `main`, and a branch `topic` whose one commit puts a bug into a.ts.
import { expect, test } from "bun:test";
import { finding, listing, sourceLines } from "./answers.ts";
import { gate, patchFilesIn } from "./model.ts";
import { PreparedRig } from "./prepared-rig.ts";
import { TIMEOUT_MS } from "./rounds.ts";

export const NOTHING = listing();
export const P0 = { severity: "P0", title: "Charges the card twice", line: 11 };
export const PROVED = { ...P0, repro: { command: "! grep bug a.ts", shows: "bug" } };

export const idsOf = ({ findings }) => findings.map(({ id }) => id);
export const statusOf = ({ findings }, id) => findings.find((each) => each.id === id)?.status;

/** It pushes a commit to main that changes a.ts, far from the bug. */
const ADVANCE = "git switch -q main; echo theirs >>a.ts; git commit -qam theirs; git push -q";

/** Ways to take the one commit of `topic` to another place. Each ends there. */
export const MOVES = {
  "a detach": "git switch -q --detach",
  "a new branch": "git switch -qc other",
  "a rename": "git branch -m renamed",
  "a reworded commit whose branch is deleted":
    "git switch -q --detach; git commit --amend -m other; git branch -D topic",
  "a rebase": `${ADVANCE}; git rebase -q main topic`,
  "a cherry-pick onto a newer base": `${ADVANCE}; git switch -qc other; git cherry-pick topic`,
  "a fast-forward of main": "git switch -q main; git merge -q topic; git branch -d topic",
  "a merge into a newer main": `${ADVANCE}; git merge -q --no-edit topic`,
  "a squash into main": "git switch -q main; git merge -q --squash topic; git commit -qm squashed",
  "a stash that is popped elsewhere": "git reset -q main; git stash -q; git switch -qc other main; git stash pop -q",
};

/** One move of each sort, for what need not be tried after all of them. */
export const SOME_MOVES = {
  "nothing else": "true",
  "a detach": MOVES["a detach"],
  "a rebase": MOVES["a rebase"],
  "a squash into main": MOVES["a squash into main"],
};

export function working(name, body) {
  const run = async () => {
    using work = new Work();
    await body(work);
  };
  test.serial(name, run, TIMEOUT_MS);
}

class Work extends PreparedRig {
  /** A late turn goes on until this opens. */
  #release = gate();

  prepare() {
    this.write("a.ts", sourceLines(20, "a"));
    this.write("b.ts", sourceLines(20, "b"));
    this.sh(`git add .; git commit -qm base
      git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main; git switch -qc topic`);
    this.edit("a.ts", "a(10)", "bug");
    this.commit();
  }

  edit(path, from, to) {
    expect(this.read(path)).toContain(from);
    this.write(path, this.read(path).replace(from, to));
  }

  commit() {
    this.sh("git add .; git commit -qm work");
  }

  /** Checks out a new branch off main, with a commit that changes only b.ts. */
  startOtherWork(branch) {
    this.sh(`git switch -qc ${branch} main`);
    this.edit("b.ts", "b(10)", "unrelated");
    this.commit();
  }

  /** Runs a script in a colleague's clone, which has just fetched. */
  they(script) {
    this.sh(`[ -d ../theirs ] || git clone -q ../remote ../theirs; cd ../theirs; git fetch -q; ${script}`);
  }

  /** A colleague pushes a commit that adds a line to this file. */
  theyEdit(path, branch = "main") {
    this.they(`git switch -q ${branch}; echo theirs >>${path}; git add .; git commit -qm theirs; git push -q`);
  }

  /** The forge squashes a pushed branch into another. */
  theySquash(branch, into = "main") {
    this.they(`git switch -q ${into}; git merge -q --squash origin/${branch}; git commit -qm squashed; git push -q`);
  }

  addWorktree(...args) {
    const path = `${this.root}/second`;
    this.sh(`git worktree add -q ${path} ${args.join(" ")}`);
    return path;
  }

  writePlan() {
    return this.write(`${this.root}/plan.md`, "Read the queue in order.\n");
  }

  /**
   * Runs `review`, and gives its JSON with `code`, and with the messages that it sent as `sent`. A reply is an answer's
   * text, or its fields, or a function from the message to either. Of a list of replies, the last one is repeated.
   * The reviewer reads the patch files unless `received` is given. With `isLate`, its turn outlasts the call.
   */
  review(replies, ...args) {
    const limit = replies.isLate ? ["--timeout", "0"] : [];
    return this.#answering(replies, () => this.cli("review", "--json", ...limit, ...args));
  }

  /** Runs what followed `Next:`, in a shell unless it is a command of ours. */
  followNext(line, replies = NOTHING) {
    if (!line.startsWith("codex-pane ")) return this.sh(line);
    return this.#answering(replies, () => this.follow(line.replace(/^codex-pane \S+/, "$& --json")));
  }

  async approve(...args) {
    expect(await this.review(NOTHING, ...args)).toMatchObject({ verdict: "clean" });
  }

  /** A round in which the reviewer lists one finding, which it calls F1. Returns the id that it gets. */
  async raise(fault, ...args) {
    const { findings } = await this.review(listing(finding("F1", fault)), ...args);
    expect(findings).toHaveLength(1);
    return findings[0].id;
  }

  async finishTurn() {
    this.#release.open();
    await this.model.idle();
  }

  /** As when the conversation's log is deleted. */
  loseTurn() {
    this.model.turns.pop();
  }

  readPages(message) {
    return patchFilesIn(message).map((file) => ({ command: `cat '${file}'`, output: this.read(file) }));
  }

  /** The content of each file of the store, by its path in the repository. */
  storeFiles() {
    const paths = new Bun.Glob(".git/codex-pane/**").scanSync({ cwd: this.repo, dot: true });
    return Object.fromEntries([...paths].map((path) => [path, this.read(path)]));
  }

  async #answering(replies, call) {
    const queue = [replies].flat();
    const sent = [];
    this.model.otherwise = ({ message }) => {
      sent.push(message);
      const next = queue.length > 1 ? queue.shift() : queue[0];
      const reply = typeof next === "function" ? next(message) : next;
      const { isLate, ...fields } = typeof reply === "string" ? { text: reply } : reply;
      return [...(isLate ? [this.#release] : []), { answer: { received: this.readPages(message), ...fields } }];
    };
    const { code, stdout } = await call();
    return { code, ...JSON.parse(stdout), sent };
  }
}
