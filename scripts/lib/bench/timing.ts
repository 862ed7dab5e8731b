// How two sides are compared. They run in turn, so that a busy machine slows both alike.
export const RUNS = 21;
const MODEL_MS = 1000;

/** The peer has a checkout of its own, since `--last` goes by the folder. */
export async function startPeer(rig, { hidesSecrets = false } = {}) {
  const cwd = rig.makeRepo("peer");
  const settings = hidesSecrets ? hidingSecretsIn(cwd) : [];
  const exec = async (...args) => {
    const { code, stderr } = await rig.spawn([rig.codex, "exec", ...settings, ...args], { cwd, stdin: "" });
    if (code !== 0) throw new Error(stderr);
  };
  await exec("Hello");
  return (message) => exec("resume", "--last", message);
}

/** Codex's arguments for the least profile that denies it a file. */
export function hidingSecretsIn(folder) {
  const profile = `permissions.p={filesystem={":root"="read","${folder}/**/.env"="none"}}`;
  return ["-c", profile, "-c", 'default_permissions="p"'];
}

export function askOnce(rig) {
  return added(rig, "Fine.", () => rig.ok("ask", "Is it fine?"));
}

/** A side whose time is that of the call, less what the model took. */
export function added(rig, answer, call) {
  return async () => {
    let thinking = 0;
    rig.model.requests.length = 0;
    rig.model.otherwise = () => {
      thinking = time(() => Bun.sleep(MODEL_MS));
      return [thinking, answer];
    };
    return (await time(call)) - (await thinking);
  };
}

export async function medians(sides) {
  const times = sides.map(() => []);
  // The first run of each side warms it up. The pause lets the other side's Codex come to rest.
  for (let run = 0; run <= RUNS; run++) {
    for (const [index, side] of sides.entries()) {
      times[index].push(await side());
      await Bun.sleep(100);
    }
  }
  return times.map((all) => all.slice(1).toSorted((a, b) => a - b)[RUNS >> 1]);
}

export async function compare(sides, description) {
  const [ours, theirs] = await medians(sides);
  return `${(ours / theirs).toFixed(2)}×  ${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms (${description})`;
}

export async function time(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export function megabytes(count) {
  return `${(count / 1e6).toFixed(0)} MB`;
}
