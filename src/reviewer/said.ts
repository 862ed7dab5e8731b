/**
 * Returns the messages of a turn that are not part of its answer. The answer consists of one or more of the messages,
 * joined by blank lines.
 */
export function saidApartFrom(answer: string, said: string[]): string[] {
  const others: string[] = [];
  let rest = answer.trim();
  for (const message of said.map((each) => each.trim()).reverse()) {
    if (rest.endsWith(message)) rest = rest.slice(0, rest.length - message.length).trimEnd();
    else others.unshift(message);
  }
  return others;
}
