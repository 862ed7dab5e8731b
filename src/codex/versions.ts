/** The versions on which all end-to-end tests run. The first is the newest that has been tried. */
export const TESTED_VERSIONS = ["0.177.3", "0.154.0"];
/** Earlier versions lack settings that keep the reviewer apart from the user's own set-up. */
export const OLDEST_VERSION = "0.154.0";

/** Reads the output of `codex --version`, which a wrapper may have put other lines before. */
export function readVersion(output: string): string | undefined {
  return /\d+\.\d+\.\d+\S*/.exec(output.trim().split("\n").at(-1) ?? "")?.[0];
}

/** A build from source calls itself 0.0.0, and is taken to be new enough. */
export function isTooOld(version: string): boolean {
  return version !== "0.0.0" && Bun.semver.order(version, OLDEST_VERSION) < 0;
}
