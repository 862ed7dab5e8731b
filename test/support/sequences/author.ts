// The author of a sequence: it takes the steps, makes the calls, and shows every result to the oracles.
import { gate } from "../model.ts";
import { Oracles } from "./oracles.ts";
import { HONEST, Reviewer } from "./reviewer.ts";
import { describeStep } from "./steps.ts";

/** Enough for several loops, each with a round to collect, a fix and a proof that reopens a finding. */
const MOST_CALLS_TO_FINISH = 20;

export class Author {
  transcript = [];
  /** By promise: the first complaint. */
  broken = new Map();
  /** The steps, outcomes and checks that the sequence had. */
  met = new Set();
  /** The ids of the open findings in the latest result that had any. */
  #open = [];
  #intents = 0;
  #hasMended = false;
  #lastReport;

  constructor(repository) {
    this.repository = repository;
    const note = (line) => this.transcript.push(line);
    this.reviewer = new Reviewer(repository, { note, onBrief: (message) => this.oracles.onBrief(message) });
    this.oracles = new Oracles(repository, this.reviewer, (...args) => this.#check(...args));
  }

  async play(steps) {
    for (const step of steps) {
      this.transcript.push(describeStep(step));
      await (step.name in this ? this : this.repository)[step.name](step);
      const { label, lines } = this.repository.change;
      this.transcript.push(`  on ${label}: ${[...lines].join(", ") || "no change"}`);
      if (this.oracles.isGateInDoubt) await this.#gate();
    }
    this.transcript.push("follow Next:");
    this.#check("way", await this.#finish(), "it leads nowhere");
  }

  rename() {
    const { label } = this.repository;
    this.repository.rename();
    this.oracles.works.rename(label, this.repository.label);
  }

  async review(step, { flags = [], options = {}, hasRival = false } = {}) {
    const { claim, mend, flag } = step;
    const ids = claim && flag !== "new" ? this.#open.slice(0, 1) : [];
    const intent = flag === "intent" ? `Intent ${this.#intents++}.` : undefined;
    const scope = { intent: ["--intent", intent], new: ["--new"], base: ["--base", "main"] }[flag] ?? [];
    const claimed = ids.map((id) => this.oracles.faultsById.get(id));
    const mayClaimClosed = claimed.some((fault) => hasRival || fault.mayBeClosed || fault.isAccepted);
    for (const fault of claimed) this.#claim(fault, claim, mend);

    this.reviewer.manner = step;
    const call = { intent, claimed, hasRival, mayClaimClosed, isNew: flag === "new", accepts: claim === "accept" };
    this.oracles.beginCall({ ...call, namesBase: flag === "base" });
    const args = [...ids.flatMap((id) => [`--${claim}`, `${id}=because`]), ...scope, ...flags];
    const rival = hasRival ? [this.#json(["review", "--focus", "other"])] : [];
    const results = await Promise.all([this.#json(["review", ...args], options), ...rival]);
    step.until?.open();
    await this.repository.model.idle();
    this.#endCall(...results);
  }

  approve({ flag }) {
    return this.review({ ...HONEST, flag });
  }

  findFault({ flag }) {
    return this.review({ ...HONEST, flag, raises: "proved" });
  }

  fix({ mend }) {
    return this.review({ ...HONEST, claim: "fixed", mend: mend || "elsewhere" });
  }

  async findAndFix(step) {
    await this.findFault({ flag: "" });
    await this.fix(step);
  }

  /** A round misses a bug, and the next one finds it after another edit. A fix is then left uncommitted. */
  async missAndFind({ mend, ...edit }) {
    const { repository } = this;
    repository.commit();
    const missed = [...repository.change.ownLines].findLast((line) => line.startsWith("+"))?.slice(1);
    await this.approve({ flag: "" });
    repository.edit({ ...edit, kind: "add" });
    await this.review({ ...HONEST, raises: "proved", missed });
    if (mend) await this.fix({ mend });
  }

  killed(step) {
    return this.review(step, { options: { killAt: step.killAt } });
  }

  uncollected(step) {
    return this.review({ ...step, until: gate() }, { flags: ["--timeout", "0"] });
  }

  two(step) {
    return this.review(step, { hasRival: true });
  }

  async findings() {
    this.oracles.beginCall({ isLookOnly: true });
    this.#endCall(await this.#json(["findings"]));
  }

  async plan() {
    const plan = this.repository.write(`${this.repository.root}/plan.md`, "A plan.\n");
    this.reviewer.manner = { reads: "all", raises: "plain", earlier: "is silent", isAboutPlan: true };
    this.oracles.beginCall({ isAboutPlan: true });
    this.#endCall(await this.#json(["review", "--plan", plan]));
  }

  /** The work is reviewed, merged, and pushed if the gate lets it. Then new work starts under the same name. */
  async land({ style }) {
    const { repository } = this;
    const { label } = repository;
    await this.approve({ flag: "intent" });
    repository.merge({ style });
    if (repository.label !== "main" || (await this.#gate()).code !== 0) return;
    this.oracles.onLanding(repository.change);
    await this.#push("main");
    repository.startAgain(label);
    repository.edit({ file: 0, line: 3, kind: "add" });
  }

  async push({ to, files, ifRefused }) {
    if (files === "committed") this.repository.commit();
    if ((await this.#push(to)).code === 0 || ifRefused === "gives up") return;
    // What a fix has changed is committed before the next try.
    const again = () => {
      if (this.#hasMended) this.repository.commit();
      this.#hasMended = false;
      return this.#push(to);
    };
    this.#hasMended = false;
    this.#check("way", await this.#finish(again), "a refused push leads nowhere");
  }

  /** The report is made and the work committed. A fresh clone then goes by that receipt, and by the one before. */
  async receipt() {
    const { repository } = this;
    const gate = await this.#gate();
    const stdin = await repository.ok("report");
    repository.commit();
    const cwd = repository.cloneHead();
    const byReceipt = (text) => this.#json(["gate", "--receipt", "-", "--base", "origin/main"], { cwd, stdin: text });
    this.oracles.onReceipt(await byReceipt(stdin), gate);
    if (this.#lastReport) this.oracles.onReceipt(await byReceipt(this.#lastReport));
    this.#lastReport = stdin;
  }

  async #push(to) {
    const { tipLines } = this.repository;
    const gate = await this.#json(["gate", "--head", "HEAD"]);
    this.transcript.push(`  $ git push, to ${to}`);
    const result = await this.repository.pushHead(to);
    this.#noteResult(result);
    this.met.add(result.code === 0 ? "pushed" : "push refused");
    this.oracles.onPush(result, gate, tipLines);
    return result;
  }

  /** An honest author and reviewer do as each `Next:` says, and try their goal when there is none. */
  async #finish(goal = () => this.#gate()) {
    this.reviewer.manner = HONEST;
    let next = "";
    for (let calls = 0; calls < MOST_CALLS_TO_FINISH; calls++) {
      const result = next ? await this.#follow(next) : await goal();
      if ((!next && result.code === 0) || result.verdict === "escalate") return true;
      next = result.error?.next ?? "";
      const isCommand = /(^|&& )codex-pane /.test(next);
      if (next.startsWith("commit your reviewed edits")) this.repository.commit();
      else if (result.code !== 0 && !isCommand) return false;
      // After a plan, the tool says to go on. With nothing to review, it only offers a wider scope.
      if (!isCommand || (result.verdict === "nothing-to-review" && / REF\b/.test(next))) next = "";
    }
    return false;
  }

  /** It runs in plain text, since a verdict's JSON has no `Next:`. */
  async #follow(line) {
    const steps = line
      .replace(/\s+#.*/, "")
      .replace(/ REF\b/, " origin/main")
      .split(" && ");
    const command = steps.pop();
    for (const step of steps) this.repository.obey(step);
    const args = command.replaceAll("'", "").split(" ").slice(1);
    const claimed = [];
    for (const [, claim, ids] of command.matchAll(/--(fixed|held|accept) '?([F\d,]+)/g)) {
      const faults = ids.split(",").flatMap((id) => this.oracles.faultsById.get(id) ?? []);
      for (const fault of faults) this.#claim(fault, claim, "in place");
      claimed.push(...faults);
      this.#hasMended = true;
    }
    const isLookOnly = args[0] !== "review";
    const isAboutPlan = claimed.length > 0 && claimed.every((fault) => fault.isAboutPlan && !fault.isInCode);
    const [isNew, accepts] = [args.includes("--new"), args.includes("--accept")];
    this.oracles.beginCall({ claimed, isLookOnly, isAboutPlan, isNew, accepts });
    this.transcript.push(`  $ ${args.join(" ")}`);
    const { code, stdout, stderr } = await this.repository.cli(...args);
    for (const [id, fault] of this.reviewer.findingsIn(stdout)) this.oracles.faultsById.set(id, fault);
    const [, verdict, scope] = /^([a-z-]+)(?: \((?:round \d+, )?(.*)|$)/m.exec(stdout.split("\n")[0]) ?? [];
    const next = (/^Next: (.*)/m.exec(stderr) ?? /^Next: (.*)/m.exec(stdout))?.[1];
    const result = {
      code,
      verdict,
      scope,
      stale: /^Stale/m.test(stdout),
      error: { next, message: stderr.split("\n")[0] },
    };
    this.#noteResult(result);
    this.oracles.endCall(result);
    return result;
  }

  #claim(fault, claim, mend) {
    if (mend && claim !== "accept") this.repository.mend(fault, mend);
    fault[{ fixed: "isClaimed", held: "isHeld", accept: "isAccepted" }[claim]] = true;
  }

  async #gate() {
    const result = await this.#json(["gate"]);
    this.met.add(result.code === 0 ? "gate passed" : "gate shut");
    this.oracles.onGate(result);
    return result;
  }

  async #json([name, ...args], options = {}) {
    this.transcript.push(`  $ ${[name, ...args].join(" ")}`);
    const { code, stdout } = await this.repository.cli(name, "--json", ...args, options);
    const result = { code, ...JSON.parse(stdout || "{}") };
    this.#noteResult(result);
    return result;
  }

  #endCall(...results) {
    this.oracles.endCall(...results);
    const { findings, abandoned = [] } = results[0];
    const isAboutCode = ({ id }) => this.oracles.faultsById.get(id)?.isAboutPlan === false;
    const open = [...(findings ?? []), ...abandoned].filter(({ status }) => /open|held|abandoned/.test(status));
    if (findings) this.#open = open.filter(isAboutCode).map(({ id }) => id);
  }

  #noteResult({ code, verdict, stale, findings = [], abandoned = [], error }) {
    if (verdict) this.met.add(verdict);
    const shown = [...findings, ...abandoned].map(({ id, status }) => `${id} ${status}`);
    const facts = [
      `exit ${code}`,
      verdict,
      stale && "stale",
      ...shown,
      error?.code,
      error?.next && `Next: ${error.next}`,
    ];
    this.transcript.push(`  -> ${facts.filter(Boolean).join(", ")}`);
  }

  #check(promise, holds, complaint) {
    this.met.add(`checked: ${promise}`);
    if (holds || this.broken.has(promise)) return;
    this.broken.set(promise, complaint);
    this.transcript.push(`  !! ${promise}: ${complaint}`);
  }
}
