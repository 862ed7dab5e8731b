// Codex may start with a profile under which none of its commands can. So a launch first tries the profile, unless the
// same one has worked with the same programs that day.
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { PRIVATE_FOLDER } from "../base/files.ts";
import { HOME_SECRETS } from "../base/secrets.ts";
import { quote, shellLine } from "../base/shell.ts";
import { checksum, oneLine, shorten } from "../base/text.ts";
import { PROFILE } from "./confinement.ts";
import { deniedFolder } from "./denied.ts";
import { isKnownToBeAtLeast } from "./versions.ts";

const FAILED = "The sandbox does not start with the permission profile:";
const PLAIN = "plain";
const PLAIN_PROFILE = `permissions.${PLAIN}={filesystem={":root"="read"}}`;
const LONGEST_CAUSE = 200;

const FIRST_WITH_SHORT_FLAG = "0.141.0";

/**
 * The start of a line of shell, which the profile's name must follow. Codex 0.137 has only the long flag, and Codex 0.133
 * wants the platform before it. Where the version is older or unknown, Codex's own help tells.
 */
export function sandboxWithProfile(): string {
  if (isKnownToBeAtLeast(FIRST_WITH_SHORT_FLAG)) return "codex sandbox -P";
  const platform = process.platform === "darwin" ? "macos" : "linux";
  return `codex sandbox $(case "$(codex sandbox --help 2>&1 </dev/null)" in
(*" -P, "*) echo -P ;;
(*"  ${platform}  "*) echo ${platform} --permissions-profile ;;
(*) echo --permissions-profile ;;
esac)`;
}

/** A line of shell that exits, with the cause, if the sandbox fails with the profile and works without it. */
export function profileTrial(profile: string, root: string): string {
  const record = join(deniedFolder(), `${checksum(root)}.works`);
  const circumstances = circumstancesOf(profile);
  if (existsSync(record) && readFileSync(record, "utf8").trim() === circumstances) return ":";
  mkdirSync(deniedFolder(), { recursive: true, mode: PRIVATE_FOLDER });
  const trial = (name: string, setting: string): string =>
    `${sandboxWithProfile()} ${shellLine([name, "-c", setting, "-C", root, "--", "true"])} </dev/null`;
  return `if cause=$(${trial(PROFILE, profile)} 2>&1); then echo ${circumstances} >${quote(record)}
elif ${trial(PLAIN, PLAIN_PROFILE)} >/dev/null 2>&1; then
printf '%s %s\\n' ${quote(FAILED)} "$(printf %s "$cause" | tail -n 3 | tr '\\n' ' ' | cut -c 1-500)"; exit 1
fi`;
}

/** Why the profile is to blame for an exit at start-up, or undefined if it is not. */
export function profileFault(lastWords: string): string | undefined {
  const rejection = /^.*(?:default_permissions|permissions?[ ._]profile|permissions\.codex-pane|`permissions).*$/im;
  const cause = lastWords.split(FAILED)[1]?.split("\n")[0] ?? rejection.exec(lastWords)?.[0];
  return cause === undefined ? undefined : shorten(oneLine(cause), LONGEST_CAUSE) || "no cause was given";
}

/** The date is among them, since a version manager can change Codex behind an unchanged file. */
function circumstancesOf(profile: string): string {
  const programs = ["codex", "bwrap"].map((name) => {
    const path = Bun.which(name);
    return path && [path, statSync(path).ctimeMs];
  });
  const present = HOME_SECRETS.filter((path) => existsSync(join(homedir(), path)));
  return checksum(JSON.stringify([profile, programs, present, new Date().toDateString()]));
}
