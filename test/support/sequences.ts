// A model-based test of the review loop: random work on a real repository, with a reviewer that is often careless.
// The model knows every line that was written and every finding that was raised, and holds each result against them.
import { strict as assert } from "node:assert";
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { findCheckout } from "../../src/git/checkout.ts";
import { findings, isClean, isPassed, judgeGate, review, workspaceToJudge } from "../../src/review/index.ts";
import { Journal } from "../../src/review/store/journal.ts";
import { fenced, finding } from "./answers.ts";
import { quietContext } from "./context.ts";
import { FakeConversation, Killed, readPatchFiles } from "./fake-reviewer.ts";

const FILES = ["a.ts", "b.ts"];
const FIRST_LINES = FILES.map((file) => Array.from({ length: 12 }, (_, index) => `first ${file} ${index}`));
const GIT_ENV = { PATH: process.env.PATH, HOME: "/nonexistent", GIT_CONFIG_NOSYSTEM: "1" };

const manner = fc.record({
  reads: fc.constantFrom("all", "all", "half", "nothing"),
  raises: fc.constantFrom("nothing", "nothing", "nothing", "block", "block", "prose"),
  earlier: fc.constantFrom("closes", "closes", "lists", "renumbers", "is silent"),
});
const call = {
  manner,
  claim: fc.constantFrom("", "", "fixed", "fixed", "held", "accepted"),
  flag: fc.constantFrom("", "", "", "new", "base"),
};
const weighted = (weight, name, fields = {}) => ({
  weight,
  arbitrary: fc.record({ name: fc.constant(name), ...fields }),
});
const edit = {
  file: fc.nat(FILES.length - 1),
  line: fc.nat(30),
  kind: fc.constantFrom("add", "add", "remove", "replace"),
};
const step = fc.oneof(
  weighted(5, "edit", edit),
  weighted(2, "commit"),
  weighted(1, "amend"),
  weighted(1, "stash"),
  weighted(1, "rebase"),
  weighted(1, "switch"),
  weighted(1, "branchOff"),
  weighted(4, "review", call),
  weighted(1, "killed", { ...call, dieAt: fc.nat(4) }),
  weighted(1, "two", call),
);
const sequence = fc
  .tuple(fc.record({ name: fc.constant("edit"), ...edit }), fc.array(step, { minLength: 5, maxLength: 10 }))
  .map(([first, rest]) => [first, ...rest]);

/** Throws for the first sequence that breaks a promise. Returns how often each outcome was met. */
export async function playSequences({ seed, runs }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "cwc-sequences-")));
  const met = {};
  try {
    const template = makeTemplate(join(folder, "template"));
    const property = fc.asyncProperty(sequence, async (steps) => {
      const root = join(folder, "repo");
      rmSync(root, { recursive: true, force: true });
      cpSync(template, root, { recursive: true });
      await new World(await findCheckout(root), met).play(steps);
    });
    await fc.assert(property, { seed, numRuns: runs });
    return met;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** `main` is one commit ahead of both work branches, so that there is something to rebase onto. */
function makeTemplate(root) {
  Bun.spawnSync(["git", "init", "-q", "--template=", "-b", "main", root], { env: GIT_ENV });
  const write = (extra) => {
    for (const [index, file] of FILES.entries())
      writeFileSync(join(root, file), [...extra, ...FIRST_LINES[index], ""].join("\n"));
  };
  const git = (...args) => Bun.spawnSync(["git", ...args], { cwd: root, env: GIT_ENV });
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("config", "maintenance.auto", "false");
  write([]);
  git("add", ".");
  git("commit", "-qm", "first");
  git("branch", "one");
  git("branch", "two");
  write(["upstream"]);
  git("commit", "-qam", "upstream");
  git("checkout", "-q", "one");
  return root;
}

class World {
  /** Patch lines, such as `+mine 3`, that reached the model. */
  reached = new Set();
  /** By round: the lines that were changed when its brief was sent. */
  briefed = new Map();
  /** By title: whether anybody has said that it is gone. */
  raised = new Map();
  branch = "one";
  counter = 0;
  isStashed = false;
  open = [];
  conversation = new FakeConversation((prompt) => this.respond(prompt));

  constructor(checkout, met) {
    this.checkout = checkout;
    this.meet = (outcome) => {
      met[outcome] = (met[outcome] ?? 0) + 1;
    };
  }

  async play(steps) {
    for (const each of steps) {
      this.meet(each.name);
      await this[each.name](each);
    }
    await this.checkGate();
    await this.checkFindings();
  }

  git(...args) {
    return Bun.spawnSync(["git", ...args], { cwd: this.checkout.root, env: GIT_ENV }).success;
  }

  edit({ file, line, kind }) {
    const lines = this.linesOf(FILES[file]);
    const at = line % lines.length;
    const removes = kind !== "add" && lines[at] !== "upstream";
    lines.splice(at, Number(removes), ...(kind === "remove" ? [] : [`mine ${this.counter++}`]));
    writeFileSync(join(this.checkout.root, FILES[file]), `${lines.join("\n")}\n`);
  }

  commit() {
    this.hasCommits = this.git("commit", "-qam", `work ${this.counter++}`) || this.hasCommits;
  }

  amend() {
    if (this.hasCommits) this.git("commit", "-qa", "--amend", "--no-edit");
  }

  stash() {
    if (!this.git(...(this.isStashed ? ["stash", "pop"] : ["stash"]))) this.git("reset", "-q", "--merge");
    this.isStashed = !this.isStashed;
  }

  rebase() {
    this.commit();
    if (!this.git("rebase", "-q", "main")) this.git("rebase", "--abort");
  }

  async switch() {
    await this.leaveFor(this.branch === "one" ? "two" : "one", []);
    this.hasCommits = false;
  }

  branchOff() {
    return this.leaveFor(`new-${this.counter++}`, ["-b"]);
  }

  async leaveFor(branch, flags) {
    // What a killed call left uncollected is collected on its own branch.
    await this.collect();
    if (this.git("checkout", "-q", ...flags, branch)) this.branch = branch;
    this.open = [];
  }

  async review({ manner, claim, flag, dieAt, focus }) {
    this.manner = manner;
    const [claimed] = flag === "new" || !claim ? [] : this.open;
    if (claimed && claim === "fixed") this.raised.get(claimed.title).isSaidGone = true;
    const request = {
      scope: { base: flag === "base" ? "main" : undefined, paths: [], excludes: [] },
      claims: claimed ? [{ id: claimed.id, as: claim, note: "because" }] : [],
      focus,
      images: [],
      isNew: flag === "new",
      native: false,
      runsProofs: false,
      dryRun: false,
    };
    const reviewer = this.conversation.reviewer({ dieAt });
    try {
      this.checkVerdict((await review(quietContext(), this.checkout, request, { reviewer: () => reviewer })).state);
    } catch (error) {
      // Another caller may have closed the finding that this one speaks of.
      if (!(error instanceof Killed) && error.problem?.cause !== "unknown-finding") throw error;
      this.mayBeUncollected = true;
      this.open = [];
    }
  }

  killed(each) {
    return this.review(each);
  }

  two(each) {
    return Promise.all([this.review(each), this.review({ ...each, claim: "", flag: "", focus: "other" })]);
  }

  async collect() {
    if (!this.mayBeUncollected) return;
    this.mayBeUncollected = false;
    this.conversation.finishNow();
    const { loops } = await findings(quietContext(), this.checkout, { reviewer: () => this.conversation.reviewer() });
    for (const state of loops) this.checkVerdict(state);
  }

  respond(prompt) {
    const { reads, raises, earlier } = this.manner;
    const cut = (output) =>
      output
        .split("\n")
        .slice(0, output.split("\n").length >> 1)
        .join("\n");
    const all = reads === "nothing" ? [] : readPatchFiles(prompt);
    const received = all.map((each) => (reads === "half" ? { ...each, output: cut(each.output) } : each));
    for (const line of [prompt.text, ...received.map(({ output }) => output)].flatMap((text) => text.split("\n"))) {
      this.reached.add(line);
    }
    const { round, turn } = JSON.parse(/(\{.*\}) -->$/.exec(prompt.text)[1]);
    if (turn === 0) this.briefed.set(round, this.changedLines());

    const told = [...prompt.text.matchAll(/^- (F\d+) \(.*\): (bug\d+)$/gm)].map(([, id, title]) => ({ id, title }));
    const listed = ["lists", "renumbers"].includes(earlier) ? told : [];
    const closed = earlier === "closes" ? told : [];
    for (const { title } of closed) this.raised.get(title).isSaidGone = true;
    const title = turn === 0 && raises !== "nothing" ? `bug${this.counter++}` : undefined;
    if (title) this.raised.set(title, { isSaidGone: false });
    const inBlock = [...(title && raises === "block" ? [{ id: "F99", title }] : []), ...listed];
    const block = {
      reviewed: true,
      findings: inBlock.map(({ id, title }, index) => finding(earlier === "lists" ? id : `F${index + 1}`, { title })),
      closed: closed.map(({ id }) => ({ id, as: "fixed", why: "gone" })),
    };
    const prose = title && raises === "prose" ? `- [P0] b.ts:9 ${title}\n\n` : "";
    return { text: prose + fenced(block), received };
  }

  checkVerdict({ verdict, stale, findings: listed }) {
    this.meet(verdict ?? "no verdict");
    this.open = listed.filter(({ status }) => status === "open");
    if (!isClean(verdict) || stale) return;
    for (const line of this.changedLines())
      assert(this.reached.has(line), `clean, but ${line} never reached the model`);
    assert.deepEqual(this.open, []);
  }

  async checkGate() {
    await this.collect();
    const gate = await judgeGate(await workspaceToJudge(quietContext(), this.checkout, undefined), { excludes: [] });
    this.meet(isPassed(gate) ? "gate passed" : "gate shut");
    const cleared = this.clearedLines();
    for (const line of isPassed(gate) ? this.changedLines() : []) {
      assert(cleared.has(line), `the gate passed ${line}, which no clean verdict covered`);
    }
  }

  /** The lines that were changed when a round was briefed whose verdict was clean. */
  clearedLines() {
    const events = this.journals().flatMap(({ folder }) =>
      readdirSync(join(folder, "events"))
        .sort()
        .flatMap((name) => JSON.parse(readFileSync(join(folder, "events", name), "utf8")).events),
    );
    const latest = new Map();
    const rounds = events.flatMap((event) => {
      if (event.type === "concluded") latest.set(event.loop, event.round);
      return isClean(event.verdict ?? event.judgement?.verdict) ? [latest.get(event.loop)] : [];
    });
    return new Set(rounds.flatMap((round) => this.briefed.get(round) ?? []));
  }

  checkFindings() {
    const entries = this.journals().flatMap(({ ledger }) => ledger.findings);
    for (const [title, { isSaidGone }] of this.raised) {
      const statuses = entries.filter((entry) => entry.title === title).map(({ status }) => status);
      assert(statuses.length > 0, `${title} is lost`);
      assert(
        isSaidGone || !statuses.some((status) => ["fixed", "withdrawn"].includes(status)),
        `${title} closed by silence`,
      );
    }
  }

  journals() {
    const store = join(this.checkout.git.common, "codex-pane");
    const keys = [
      ...new Bun.Glob("codex-pane/branches/*/events").scanSync({ cwd: this.checkout.git.common, onlyFiles: false }),
    ];
    return keys.map((key) => new Journal(store, key.split("/")[2], { whole: true }));
  }

  /** What the author has added and removed, as the lines of a patch. */
  changedLines() {
    return FILES.flatMap((file, index) => {
      const lines = this.linesOf(file);
      const added = lines.filter((line) => line.startsWith("mine")).map((line) => `+${line}`);
      return [...added, ...FIRST_LINES[index].filter((line) => !lines.includes(line)).map((line) => `-${line}`)];
    });
  }

  linesOf(file) {
    return readFileSync(join(this.checkout.root, file), "utf8").trimEnd().split("\n");
  }
}
