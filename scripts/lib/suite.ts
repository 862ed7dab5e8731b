import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";

/** Most scenarios spend their time waiting on Codex, so more run at once than there are cores. */
const AT_ONCE = Math.min(2 * availableParallelism(), 12);
/** Other files keep the cores busy while the last scenarios of one end. */
const FILES_AT_ONCE = 3;
const LONGEST_REPEAT = 4000;

/** Runs `bun test`, and counts the results. A run that breaks off counts as a failure. */
export async function runSuite(args, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "codex-pane-report-"));
  const report = join(folder, "junit.xml");
  const flags = [
    `--parallel=${FILES_AT_ONCE}`,
    `--max-concurrency=${AT_ONCE}`,
    "--timeout=600000",
    "--reporter=junit",
    `--reporter-outfile=${report}`,
  ];
  const code = await Bun.spawn([process.execPath, "test", ...flags, ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "inherit", "inherit"],
  }).exited;
  const results = existsSync(report) ? Bun.XML.parse(readFileSync(report, "utf8")).testsuites : {};
  rmSync(folder, { recursive: true });
  const [all, failed, skipped] = ["@tests", "@failures", "@skipped"].map((name) => Number(results[name] ?? 0));
  return {
    passed: all - failed - skipped,
    failed: failed || Number(code !== 0),
    skipped,
    failures: failuresIn(results),
  };
}

function failuresIn({ testsuite = [], testcase = [] }) {
  const own = [testcase].flat().filter(({ failure }) => failure);
  return [
    ...[testsuite].flat().flatMap(failuresIn),
    ...own.map(({ "@name": name, failure }) => ({ name, message: failure["#text"] ?? "" })),
  ];
}

/** Prints the failures again, and then their names alone, because some CI logs keep only the end of a long run. */
export function repeatFailures(failures) {
  for (const { name, message } of failures) console.log(`\nFailed: ${name}\n${message.slice(0, LONGEST_REPEAT)}`);
  for (const { name, message } of failures)
    console.log(`Failed: ${name}: ${message.replace(/\s+/g, " ").slice(0, 300)}`);
}
