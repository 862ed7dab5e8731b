// What a soak counts.
export const faults = {
  "wrong outcomes": 0,
  "wrong or cut replies": 0,
  "lost or doubled messages": 0,
  "lost findings": 0,
  "wrong cleans": 0,
  "leftover buffers": 0,
  "leftover processes": 0,
};
export const met = {};

export function fault(kind, detail) {
  faults[kind]++;
  console.error(`${kind}: ${detail}`);
  return kind;
}

export function meet(name) {
  met[name] = (met[name] ?? 0) + 1;
}

/** Closes the rig's panes, and counts what outlasts them. `groups` has the process groups of its earlier panes. */
export async function countLeftovers(rig, groups) {
  for (const buffer of rig.tmux("list-buffers").split("\n").filter(Boolean)) fault("leftover buffers", buffer);
  for (const pane of rig.panes()) await rig.ok("cleanup", pane);
  const leftovers = () =>
    rig
      .sh("ps -A -o pid= -o pgid= -o stat= -o args=")
      .split("\n")
      .filter((line) => {
        const [, group, state] = line.trim().split(/\s+/);
        return !state.startsWith("Z") && (groups.has(group) || line.includes(rig.root));
      });
  await rig
    .until(() => leftovers().length === 0)
    .catch(() => leftovers().map((line) => fault("leftover processes", line)));
}
