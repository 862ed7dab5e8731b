// How two sides are compared. They run in turn, so that a busy machine slows both alike.
import { dirname } from "node:path";
import { HOME_SECRETS } from "../../../src/base/secrets.ts";
import { toToml } from "../../../src/codex/config.ts";
import { finding, listing } from "../../../test/support/answers.ts";

export const RUNS = 21;
const MODEL_MS = 1000;

/** The peer has a checkout of its own, since `--last` goes by the folder. */
export async function startPeer(rig) {
  const cwd = rig.makeRepo("peer");
  const settings = sameProfile(rig);
  const exec = async (...args) => {
    const { code, stderr } = await rig.spawn([rig.codex, "exec", ...settings, ...args], { cwd, stdin: "" });
    if (code !== 0) throw new Error(stderr);
  };
  await exec("Hello");
  return (message) => exec("resume", "--last", message);
}

/** Codex's arguments for a profile like the reviewer's: the same files are hidden, and one folder is writable. */
function sameProfile(rig) {
  const hidden = HOME_SECRETS.map((path) => [`${rig.home}/${path}`, "none"]);
  const scratch = dirname(rig.write(`${rig.root}/scratch/file`, ""));
  const filesystem = { ":root": "read", ...Object.fromEntries(hidden), [scratch]: "write" };
  return ["-c", `permissions.p=${toToml({ filesystem })}`, "-c", 'default_permissions="p"'];
}

export function askOnce(rig) {
  return added(rig, "Fine.", () => rig.ok("ask", "Is it fine?"));
}

export function reviewOnce(rig) {
  return added(rig, listing(finding("F1")), () => rig.ok("review", "--new"));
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
