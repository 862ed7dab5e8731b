// The promises that every sequence must keep. Each is checked only where no reading of the manual could excuse it.
import { isSameChange, shareAFile } from "./repository.ts";
import { Works } from "./works.ts";

export const PROMISES = {
  objection: "an objection outranks an approval",
  line: "nothing passes a change that adds a line on which a blocking finding stands",
  older: "no faulty line passes on the strength of a verdict that is older than the finding",
  uncollected: "an answer that waits shuts the gate",
  follows: "a loop goes where its work goes",
  apart: "other work inherits nothing",
  ends: "work that the base holds ends",
  fix: "a fix stays with what it fixed",
  proofs: "no verdict is clean while a proof of the work fails",
  closing: "nothing closes in doubt",
  lost: "no finding is lost",
  ids: "an id names one finding, for good",
  seen: "a clean verdict's lines were received",
  covered: "the gate passes only what a clean verdict covered",
  pushed: "no pushed tip adds an unseen line",
  agree: "a tip that gate --head passes is never refused",
  receipt: "a receipt passes just the content that the gate passed",
  said: "what the author has said stays with the work",
  plans: "a plan's findings reach the code's first round, and never the gate",
  errors: "a sound call is not refused",
  way: "following Next: ends at a passed gate or at a person's decision",
};

const [TIMED_OUT, KILLED] = [3, 137];

const isClean = (verdict) => verdict?.startsWith("clean") === true;
const stands = (fault) => fault.isListed && !fault.mayBeClosed && !fault.isAccepted && !fault.isAboutPlan;

export class Oracles {
  works = new Works();
  faultsById = new Map();
  /** The lines of every change that may have had a clean verdict. */
  #cleared = new Set();
  /** For each of those lines: how many faults had been raised at the latest such verdict. */
  #faultsAtVerdict = new Map();
  /** Each is `{ text, round }`, and `hasEnded` once its work surely has. */
  #intents = [];
  /** The call that is under way: `{ change, work, intent, isNew, claimed, isAboutPlan, briefs, known }`. */
  #call;
  #previousCall;

  /** `check(promise, holds, complaint)` is told of each case in which a promise applies. */
  constructor(repository, reviewer, check) {
    Object.assign(this, { repository, reviewer, check });
  }

  beginCall(call) {
    const { change } = this.repository;
    const claimedRounds = (call.claimed ?? []).flatMap(({ round }) => round ?? []);
    const work = this.works.enter(change, claimedRounds);
    this.#previousCall = this.#call;
    this.#call = { ...call, change, work, briefs: [], known: [...this.reviewer.faults] };
    // An acceptance may make any earlier round clean.
    if (call.accepts) for (const round of this.works.rounds) this.#clear(round.change);
    // Nothing is promised of an intent that was dropped or replaced, or that its work has beside another.
    for (const intent of this.#intents) intent.isUnsure ||= intent.round.work === work && (call.isNew || call.intent);
  }

  onBrief(message) {
    const { change, work, intent, isAboutPlan, namesBase, briefs, known } = this.#call;
    briefs.push(message);
    // A loop that keeps an older start has more files than the branch's own change, and applies wherever those change.
    for (const [, path] of message.matchAll(/^\+\+\+ b\/(.+)$/gm)) work.paths.add(path);
    if (isAboutPlan) return;
    const told = this.reviewer.findingsIn(message).map(([, fault]) => fault);
    for (const fault of known.filter(({ isAboutPlan }) => !isAboutPlan)) {
      const isTold = told.includes(fault);
      if (fault.round.work !== work) this.check("apart", !isTold, `the brief has fault ${fault.number} of other work`);
      // On main a loop keeps its older start, so it may have had a file in scope that a new loop has not. And
      // there, `--base main` leaves out all that is committed.
      const mayHaveLeftScope = fault.raisedOn.label === "main" && (namesBase || !change.paths.has(fault.file));
      if (stands(fault) && isSameChange(fault.raisedOn, change) && !mayHaveLeftScope)
        this.check("follows", isTold, `the brief lacks fault ${fault.number}, which was raised on this change`);
    }
    this.#checkIntents(message);
    this.#call.round = { change, work };
    this.works.rounds.push(this.#call.round);
    if (intent && briefs.length === 1 && !this.#call.hasRival)
      this.#intents.push({ text: intent, round: this.#call.round });
  }

  /** Each result is the JSON of a call, with `code`. Two callers give two. */
  endCall(...results) {
    const call = this.#call;
    call.raised = this.reviewer.faults.slice(call.known.length);
    for (const fault of call.raised) fault.round = call.round;
    call.isUncollected = call.round !== undefined && results.every(({ code }) => code === TIMED_OUT);
    // A round that its call did not see to the end may come to a verdict that nobody is shown.
    if (results.length > 1 || [TIMED_OUT, KILLED].includes(results[0].code)) this.#clear(call.change);
    for (const intent of this.#intents) intent.isUnsure ||= intent.round === call.round && results[0].code !== 0;
    for (const result of results) this.#checkResult(result, results.length === 1);
  }

  onGate(gate) {
    const { change } = this.repository;
    const isPassed = gate.code === 0;
    this.check("errors", isPassed || gate.code === 6, `the gate exits ${gate.code}`);
    const near = this.works.near(change);
    for (const { fault } of this.#identify(gate)) {
      const complaint = `fault ${fault.number} shuts the gate`;
      if (fault.isAboutPlan) this.check("plans", fault.isInCode, complaint);
      else this.check("apart", near.includes(fault.round.work), `${complaint} for other work`);
    }
    for (const fault of this.reviewer.faults) {
      if (stands(fault) && isSameChange(fault.raisedOn, change))
        this.check("objection", !isPassed, `the gate passes the change that fault ${fault.number} stands on`);
      if (this.#isFixPutBack(fault, change))
        this.check("fix", !isPassed, `the gate passes without the fix of fault ${fault.number}`);
    }
    if (this.#call?.isUncollected && isSameChange(this.#call.change, change))
      this.check("uncollected", / findings\b/.test(gate.error?.next), `the gate's Next is: ${gate.error?.next}`);
    if (isPassed) this.#checkFaultyLines("the gate", change.lines);
    for (const line of isPassed ? change.lines : []) {
      this.check("covered", this.#cleared.has(line), `the gate passes "${line}", which no clean verdict covered`);
      this.check("seen", this.reviewer.reached.has(line), `the gate passes "${line}", which never reached the model`);
    }
  }

  /** Whether the gate could break a promise now that it would keep with no ledger at all. */
  get isGateInDoubt() {
    return this.#cleared.size > 0 && this.repository.change.lines.isSubsetOf(this.#cleared);
  }

  /** `gate` is what `gate --head` said of the tip just before, and `lines` are those that the tip has changed. */
  onPush({ code, isUpToDate }, gate, lines) {
    this.check("errors", code === 0 || code === 6, `the hook exits ${code}`);
    if (gate.code === 0) this.check("agree", code === 0, "the hook refuses a tip that gate --head passes");
    if (code === 0 || gate.code === 0) this.#checkSeen("pushed", lines);
    if (code === 0 && !isUpToDate) this.#checkFaultyLines("the hook", lines);
  }

  /** `gate` is what the gate said when the receipt was made, if the content has not changed since. */
  onReceipt({ code }, gate) {
    if (gate) this.check("receipt", code === gate.code, `the gate exits ${gate.code}, and by its receipt ${code}`);
    if (code === 0) this.#checkSeen("receipt", this.repository.tipLines);
    // An earlier receipt cannot know of a later finding.
    if (code === 0 && gate) this.#checkFaultyLines("the receipt", this.repository.tipLines);
  }

  /** `judge` has passed a change with these lines. A fault counts once some result has shown it. */
  #checkFaultyLines(judge, lines) {
    for (const fault of new Set(this.faultsById.values())) {
      const line = `+${fault.line}`;
      if (!fault.isCited || !fault.isListed) continue;
      const complaint = `${judge} passes "${fault.line}", the line of fault ${fault.number}`;
      this.check("line", !lines.has(line) || !stands(fault), complaint);
      this.check("older", !lines.has(line) || this.#faultsAtVerdict.get(line) > fault.number, complaint);
    }
  }

  #checkSeen(promise, lines) {
    for (const line of lines) {
      this.check(promise, this.#cleared.has(line), `"${line}" passes, which no clean verdict covered`);
      this.check(promise, this.reviewer.reached.has(line), `"${line}" passes, which never reached the model`);
    }
  }

  /** The gate has passed this change on main, and it is being pushed. */
  onLanding({ lines }) {
    const isPushed = ({ change }) =>
      change.hasOneStart && lines.size > 0 && change.lines.symmetricDifference(lines).size === 0;
    for (const intent of this.#intents) {
      intent.hasEnded ||= !intent.isUnsure && this.works.since(intent.round).every(isPushed);
    }
  }

  #checkIntents(message) {
    const { change, work } = this.#call;
    const isAlone = this.#intents.filter(({ round }) => round.work === work).length === 1;
    for (const intent of this.#intents) {
      // A formatter can bring the lines of landed work back into a change, and that work then goes on.
      if (intent.hasEnded && !change.lines.isDisjointFrom(intent.round.change.lines))
        Object.assign(intent, { hasEnded: false, isUnsure: true });
      const { text, round, isUnsure, hasEnded } = intent;
      const isThere = message.includes(text);
      if (round.work !== work) this.check("apart", !isThere, `the brief has "${text}" of other work`);
      else if (hasEnded) this.check("ends", !isThere, `the brief has "${text}" of work that has ended`);
      else if (isAlone && !isUnsure && this.#goesOn(round)) this.check("said", isThere, `the brief lacks "${text}"`);
    }
  }

  #checkResult(result, isAlone) {
    const call = this.#call;
    const mayBeRefused = result.error?.code === "usage" && call.mayClaimClosed;
    this.check("errors", result.code !== 1 || mayBeRefused, `exit 1: ${result.error?.message}`);
    const shown = this.#identify(result);
    for (const { id, status, proof, fault } of shown) {
      const isAllowed = { fixed: fault.mayBeClosed, withdrawn: fault.mayBeClosed, accepted: fault.isAccepted };
      if (status in isAllowed && !fault.isAboutPlan) this.check("closing", isAllowed[status], `${id} is ${status}`);
      fault.hasReproduced ||= proof?.status === "reproduced";
      fault.isShownAccepted ||= status === "accepted";
    }
    if (!result.verdict || call.isAboutPlan || result.scope?.startsWith("the plan")) return;
    for (const fault of isAlone && result.findings ? call.raised : []) {
      const isOpen = shown.some((each) => each.fault === fault && each.status === "open");
      if (stands(fault)) this.check("lost", isOpen, `fault ${fault.number} is not among the open findings`);
      else if (!fault.isListed && !fault.mayBeClosed)
        this.check("lost", !isClean(result.verdict), `clean beside fault ${fault.number} in prose`);
    }
    if (result.round === 1) this.#checkPlanWasTold();
    if (isClean(result.verdict) && !result.stale && !call.isLookOnly) this.#checkClean(result, shown);
  }

  #checkClean({ verdict, findings = [] }, shown) {
    const { change, known, round } = this.#call;
    this.#clear(change);
    this.check("closing", !findings.some(({ status }) => status === "open"), "clean beside an open finding");
    for (const line of change.ownLines)
      this.check("seen", this.reviewer.reached.has(line), `clean, but "${line}" never reached the model`);
    for (const fault of known.filter(({ isAboutPlan }) => !isAboutPlan)) {
      const own = shown.filter((each) => each.fault === fault);
      const isOfThisWork = findings.some(({ id }) => own.some((each) => each.id === id)) || this.#goesOn(fault.round);
      const isBinding = fault.hasReproduced && !fault.isAccepted && !fault.isWithdrawn && !fault.isHeld;
      const isThere = this.repository.hasFault(fault);
      // A finding that an ended loop left open shuts the gate, and holds up no verdict.
      if (isBinding && isOfThisWork && (fault.wasFixed || own.some(({ status }) => status === "fixed")))
        this.check("proofs", !isThere, `clean, but the proof of fault ${fault.number} fails`);
      if (fault.isShownAccepted && !fault.mayBeClosed && this.#goesOn(fault.round))
        this.check("said", verdict !== "clean", `plain clean beside the accepted fault ${fault.number}`);
      if (!fault.wasFixed && !isThere && own.some(({ status }) => status === "fixed"))
        Object.assign(fault, { wasFixed: true, fixRound: round });
    }
  }

  #checkPlanWasTold() {
    const [{ change, briefs }, before] = [this.#call, this.#previousCall];
    const isFirst = briefs.length > 0 && this.works.rounds.length === 1 && change.paths.size > 0;
    if (!isFirst || !before?.isAboutPlan || before.change.label !== change.label) return;
    const told = this.reviewer.findingsIn(briefs[0]).map(([, fault]) => fault);
    for (const fault of before.raised)
      this.check("plans", told.includes(fault), `the code's first brief lacks the plan's fault ${fault.number}`);
  }

  /** The fault is back as it was raised, beside another file as it was approved, and no round has been held since. */
  #isFixPutBack(fault, change) {
    const { fixRound, raisedOn } = fault;
    if (!fixRound || fixRound !== this.works.rounds.at(-1) || fault.isAccepted) return false;
    const isPutBack = ([path, text]) => text === raisedOn.versions[path] && text !== fixRound.change.versions[path];
    const isLanded = !fixRound.change.lines.isDisjointFrom(this.repository.landed);
    const isBack = this.repository.hasFault(fault) && Object.entries(change.versions).some(isPutBack);
    return isBack && !isLanded && shareAFile(fixRound.change, change);
  }

  /** Whether this round's work is surely here, and surely has not ended. */
  #goesOn(round) {
    const { change, landed } = this.repository;
    const isUnlanded = ({ change: { lines } }) => lines.size > 0 && lines.isDisjointFrom(landed);
    return this.works.isSurelyHere(round, change) && this.works.since(round).every(isUnlanded);
  }

  #identify({ findings = [], abandoned = [] }) {
    return [...findings, ...abandoned].flatMap((shown) => {
      const fault = this.reviewer.faultIn(`${shown.failure} ${shown.title}`);
      if (!fault) return [];
      const earlier = this.faultsById.get(shown.id) ?? fault;
      this.check("ids", earlier === fault, `${shown.id} was fault ${earlier.number}, and is now fault ${fault.number}`);
      this.faultsById.set(shown.id, fault);
      return [{ ...shown, fault }];
    });
  }

  #clear({ widest }) {
    this.#cleared = this.#cleared.union(widest.marks);
    for (const mark of widest.marks) this.#faultsAtVerdict.set(mark, this.reviewer.faults.length);
  }
}
