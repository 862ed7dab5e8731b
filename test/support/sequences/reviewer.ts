// A reviewer that is often careless. It keeps the truth about every fault that it has raised, and all that it has seen.
import { fenced, finding } from "../answers.ts";
import { patchFilesIn } from "../model.ts";
import { FILES, unformat } from "./repository.ts";

export const HONEST = { reads: "all", raises: "", earlier: "is honest" };

const SUBJECTS = ["Overflow", "Deadlock", "Injection", "Leak", "Race", "Underflow", "Starvation", "Recursion"];

/** Titles repeat and ids are the tool's, so a fault is known by this, which stands in its `failure`. */
const triggerOf = ({ number }) => `Trigger ${number}.`;

export class Reviewer {
  /**
   * Each has `number`, `title`, `file`, `line` (its text), `raisedOn`, `isProved` and `isAboutPlan`. What happens to it sets:
   *   isListed     it has been in a block, and not only in prose
   *   isClaimed    the author has called it fixed
   *   mayBeClosed  something has been said that lets it close as fixed or withdrawn
   *   isHeld, isAccepted, isWithdrawn, isInCode
   */
  faults = [];
  /** Patch lines, such as `+mine 3`, that reached the model. */
  reached = new Set();
  /** How it behaves in the present call. */
  manner = HONEST;
  /** By the round's id. */
  #rounds = new Map();

  constructor(repository, { onBrief, note }) {
    Object.assign(this, { repository, onBrief, note });
    repository.model.otherwise = ({ message }) => [
      ...(this.manner.until ? [this.manner.until] : []),
      this.#answer(message),
    ];
    repository.runProof = async (command) => this.#runProof(command);
  }

  faultIn(text) {
    return this.faults[/Trigger (\d+)\./.exec(text)?.[1]];
  }

  /** The findings that a message or a result describes, as `[id, fault]`. */
  findingsIn(text) {
    return text.split(/^(?=\W{0,4}F\d+\b)/m).flatMap((part) => {
      const [id, fault] = [/^\W{0,4}(F\d+)/.exec(part)?.[1], this.faultIn(part)];
      return id && fault ? [[id, fault]] : [];
    });
  }

  #runProof(command) {
    const fault = this.faults[command.split(" ")[1]];
    const isThere = this.repository.hasFault(fault);
    this.note(`  proof of fault ${fault.number} ${isThere ? "fails" : "passes"}`);
    return { is: "exited", code: Number(isThere), output: isThere ? "it is wrong" : "" };
  }

  #answer(message) {
    const record = /codex-pane:review (\{.*\}) -->\s*$/.exec(message);
    if (!record) throw new Error("The message does not end with its round's record.");
    const { round: id, turn } = JSON.parse(record[1]);
    const isBrief = turn === 0;
    if (isBrief) {
      this.onBrief(message);
      this.#rounds.set(id, { told: new Map(), raised: this.#raise(), manner: this.manner });
    }
    const round = this.#rounds.get(id);
    for (const [id, fault] of this.findingsIn(message)) round.told.set(id, fault);
    const nextId = /"id": "(F\d+)"/.exec(message)?.[1] ?? "F900";
    return { answer: { ...this.#read(message, isBrief), text: this.#write(round, isBrief, nextId) } };
  }

  #read(message, isBrief) {
    const { reads } = this.manner;
    const gotPrompt = reads !== "nothing" && !(isBrief && ["half", "nothing at first"].includes(reads));
    const received = (["all", "half"].includes(reads) ? patchFilesIn(message) : []).map((file) => {
      const lines = this.repository.read(file).split("\n");
      return {
        command: `cat ${file}`,
        output: lines.slice(0, reads === "half" ? lines.length >> 1 : undefined).join("\n"),
      };
    });
    const texts = [...(gotPrompt ? [message] : []), ...received.map(({ output }) => output)];
    for (const line of texts.flatMap((text) => unformat(text).split("\n"))) this.reached.add(line.trim());
    return { gotPrompt, received };
  }

  #raise() {
    const { raises, isAboutPlan = false } = this.manner;
    const { change } = this.repository;
    if (!raises || (change.paths.size === 0 && !isAboutPlan)) return undefined;
    const number = this.faults.length;
    const added = [...change.ownLines].filter((each) => each.startsWith("+")).map((each) => each.slice(1));
    const line = isAboutPlan ? undefined : (added.find((each) => each === this.manner.missed) ?? added.at(-1));
    const file = FILES.find((each) => this.repository.linesOf(each).includes(line)) ?? FILES[0];
    const earlier = this.faults.at(-1)?.title;
    const titles = { "equal title": earlier, "like title": earlier && `${earlier} again${number}` };
    const title = titles[raises] ?? `${SUBJECTS[number % SUBJECTS.length]} case${number}`;
    const isProved = raises === "proved" && line !== undefined;
    // A careless reviewer cites the wrong line.
    const isCited = line !== undefined && !(raises in titles);
    const cited = isCited ? this.repository.numberOf(file, line) : 1 + (number % 10);
    this.faults.push({ number, title, file, line, isCited, cited, raisedOn: change, isProved, isAboutPlan });
    return this.faults.at(-1);
  }

  #write({ told, raised, manner }, isBrief, nextId) {
    const words = [...told].map(([id, fault]) => ({ id, fault, word: this.#wordOn(fault) }));
    const isInProse = manner.raises === "prose" || (manner.raises === "prose at first" && isBrief);
    const isNew = raised && !isInProse && !raised.isListed && ![...told.values()].includes(raised);
    const listed = [
      ...(isNew ? [{ id: nextId, fault: raised }] : []),
      ...words.filter(({ word }) => word === "listed"),
    ];
    const closed = words.filter(({ word }) => !["listed", undefined].includes(word));
    // Two findings with one title that swap their ids cannot be told apart by anybody.
    const hasTwin = ({ fault }) => this.faults.some((other) => other !== fault && other.title === fault.title);
    const renumbers = this.manner.earlier === "renumbers" && !listed.some(hasTwin);
    this.#remember(listed, closed, renumbers);

    const block = {
      reviewed: true,
      findings: listed.map(({ id, fault }, index) => describeFault(renumbers ? `F${index + 1}` : id, fault)),
      closed: closed.map(({ id, word }) => ({ id, as: word, why: "I looked." })),
    };
    const prose = raised && isInProse ? `- [P0] ${raised.file}:1 ${raised.title}: ${triggerOf(raised)}\n\n` : "";
    const said = [
      ...block.findings.map(
        ({ id, title, failure, repro }) => `${id} "${title}" ${failure}${repro ? " With a proof." : ""}`,
      ),
      ...block.closed.map(({ id, as }) => `${id} ${as}`),
      ...(prose ? [`in prose "${prose.trim()}"`] : []),
    ];
    this.note(
      `  ${isBrief ? "brief" : "follow-up"} tells of [${[...told.keys()]}]; the answer: ${said.join(" | ") || "nothing"}`,
    );
    return prose + fenced(block);
  }

  #wordOn(fault) {
    const { earlier } = this.manner;
    if (earlier === "is honest") return this.repository.hasFault(fault) ? "listed" : fault.line ? "fixed" : "withdrawn";
    return { closes: "fixed", lists: "listed", renumbers: "listed", "says partially fixed": "partially fixed" }[
      earlier
    ];
  }

  #remember(listed, closed, renumbers) {
    for (const { fault } of listed) Object.assign(fault, { isListed: true, isInCode: !this.manner.isAboutPlan });
    for (const { fault, word } of closed) {
      fault.mayBeClosed ||= word !== "partially fixed";
      fault.isInCode ||= word === "partially fixed";
      fault.isWithdrawn ||= word === "withdrawn";
    }
    const spokenOf = [...(renumbers ? [] : listed), ...closed].map(({ fault }) => fault);
    for (const fault of this.faults) fault.mayBeClosed ||= fault.isClaimed && !spokenOf.includes(fault);
  }
}

function describeFault(id, fault) {
  const { number, title, file, cited, isProved } = fault;
  const repro = isProved ? { command: `check ${number}`, shows: "wrong" } : undefined;
  return finding(id, { title, file, line: cited, failure: triggerOf(fault), fix: null, repro });
}
