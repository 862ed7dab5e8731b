// Which rounds may be about the same work, and which surely are. The oracles keep quiet about all that lies between.
import { shareAFile } from "./repository.ts";

export class Works {
  /** Each round that was briefed, oldest first: `{ change, work }`. */
  rounds = [];
  /** Each has the `labels`, `paths` and `marks` (commits, lines and file versions) of its calls. No loop is in two. */
  #works = [];

  /** The works that have a loop which may be here. */
  near({ label, widest: { paths, marks, committed, mayBeEmpty } }) {
    const isByLabel = (work) => work.labels.has(label) && (mayBeEmpty || !work.paths.isDisjointFrom(paths));
    return this.#works.filter((work) => isByLabel(work) || !work.marks.isDisjointFrom(marks.union(committed)));
  }

  /** A call may join all the loops that are here, with those of the rounds that it speaks of. Returns their work. */
  enter(change, claimedRounds = []) {
    const joined = [...new Set([...this.near(change), ...claimedRounds.map(({ work }) => work)])];
    const all = (key, own) => joined.reduce((sum, work) => sum.union(work[key]), own);
    const { paths, marks } = change.widest;
    const work = {
      labels: all("labels", new Set([change.label])),
      paths: all("paths", paths),
      marks: all("marks", marks),
    };
    for (const round of this.rounds) if (joined.includes(round.work)) round.work = work;
    this.#works = [...this.#works.filter((each) => !joined.includes(each)), work];
    return work;
  }

  /** A label may follow its branch to a new name. */
  rename(from, to) {
    for (const { labels } of this.#works) if (labels.has(from)) labels.add(to);
  }

  /** This round, and the later ones of its work. */
  since(round) {
    return this.rounds.slice(this.rounds.indexOf(round)).filter(({ work }) => work === round.work);
  }

  /** Whichever round was the last of this one's loop, the change has a file of it, and its branch or all of its lines. */
  isSurelyHere(round, change) {
    return this.since(round).every(
      ({ change: its }) =>
        shareAFile(its, change) && (its.label === change.label || its.lines.isSubsetOf(change.lines)),
    );
  }
}
