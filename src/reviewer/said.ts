/** The messages of a turn that are no part of its answer. The answer is one or more of them, joined by blank lines. */
export function saidApartFrom(answer: string, said: string[]): string[] {
  const others: string[] = [];
  let rest = answer.trim();
  for (const message of said.map((each) => each.trim()).reverse()) {
    if (rest.endsWith(message)) rest = rest.slice(0, rest.length - message.length).trimEnd();
    else others.unshift(message);
  }
  return others;
}
