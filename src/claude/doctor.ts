import { existsSync } from "node:fs";
import { join } from "node:path";
import { asFailure, messageOf } from "../base/failure.ts";
import { self } from "../base/shell.ts";
import { indent, lastLines } from "../base/text.ts";
import { VERSION } from "../base/version.ts";
import { type CodexConfig, type Probe, probeCodex, readConfig } from "../codex/diagnostics.ts";
import { ownConfigFolder } from "../codex/launch.ts";
import { TESTED_VERSIONS } from "../codex/versions.ts";
import { findCheckout, gitVersion } from "../git/checkout.ts";
import { listTaggedPanes } from "../tmux/panes.ts";
import { checkTmuxVersion } from "../tmux/run.ts";
import { projectSite, readReceipt, userSite } from "./site.ts";
import { EXECUTABLE } from "./skill.ts";

export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  cure?: string;
}

const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });
const warn = (name: string, detail: string, cure: string): Check => ({ name, status: "warn", detail, cure });
const fail = (name: string, detail: string, cure?: string): Check => ({ name, status: "fail", detail, cure });

export async function doctor(repo: string | undefined): Promise<Check[]> {
  const git = await attempt("git", gitVersion);
  const root = git.status === "ok" ? (await findCheckout(repo)).root : process.cwd();
  const tmux = await attempt("tmux", checkTmuxVersion);
  const socket = async (): Promise<string> => `reachable, Codex panes: ${(await listTaggedPanes()).length}`;
  return [
    tmux,
    ...(tmux.status === "ok" ? [await attempt("tmux socket", socket)] : []),
    git,
    ...(await checkCodex(root, await probeCodex(root))),
    checkSkill(root),
  ];
}

export function describeChecks(checks: Check[]): string {
  const lines = checks.map(({ name, status, detail, cure }) => {
    const [first, ...rest] = detail.split("\n");
    const more = [...rest, ...(cure ? [`Cure: ${cure}`] : [])].map((line) => `\n   ${indent(line)}`);
    return `${status.padEnd(4)} ${name}: ${first}${more.join("")}`;
  });
  return lines.join("\n");
}

async function attempt(name: string, check: () => Promise<string>): Promise<Check> {
  try {
    return ok(name, await check());
  } catch (error) {
    const { message, next } = asFailure(error);
    return fail(name, message, next);
  }
}

async function checkCodex(root: string, { home, path, version, login, sandbox, shellOutput }: Probe): Promise<Check[]> {
  if (!home) {
    const cure = "make the shell's rc files finish without asking anything, and without exec of another shell";
    return [fail("login shell", `it never ran our command\n${lastLines(shellOutput, 5)}`.trim(), cure)];
  }
  if (!path?.ok) {
    return [
      fail(
        "codex",
        "the login shell does not find it",
        "npm install -g @openai/codex, and put it on PATH in the shell's rc file",
      ),
    ];
  }
  const number = version?.ok && /\d+\.\d+\.\S+/.exec(version.output.split("\n").at(-1) ?? "")?.[0];
  if (!number)
    return [
      fail("codex", `${path.output} does not run\n${version?.output ?? ""}`.trim(), "npm install -g @openai/codex"),
    ];

  const found = TESTED_VERSIONS.includes(number)
    ? ok("codex", `${number} at ${path.output}`)
    : warn(
        "codex",
        `${number} is not among the tested versions (${TESTED_VERSIONS.join(", ")})`,
        `if it misbehaves, npm install -g @openai/codex@${TESTED_VERSIONS[0]}`,
      );
  const config = await readConfig(home.output).catch(messageOf);
  if (typeof config === "string")
    return [found, fail("codex config", config, `mend ${join(home.output, "config.toml")}`)];
  return [
    found,
    config.customProvider
      ? ok("sign-in", `none is needed with the provider ${config.customProvider}`)
      : login?.ok
        ? ok("sign-in", "signed in")
        : fail("sign-in", lastLines(login?.output ?? "no answer", 3), "codex login"),
    sandbox?.ok
      ? ok("sandbox", "starts")
      : fail(
          "sandbox",
          `it does not start, so Codex can read nothing\n${lastLines(sandbox?.output ?? "", 3)}`.trim(),
          "on Linux, install bubblewrap and allow unprivileged user namespaces",
        ),
    ...gapsInReadOnly(config, ownConfigFolder(root, home.output)),
  ];
}

function gapsInReadOnly({ allowRules, mcpServers }: CodexConfig, folder: string | undefined): Check[] {
  const gaps = [
    allowRules.length > 0 &&
      warn(
        "allow rules",
        `commands allowed by ${allowRules.join(", ")} run outside the sandbox`,
        "remove the rules that a reviewer should not have, or give it a CODEX_HOME of its own",
      ),
    mcpServers.length > 0 &&
      warn(
        "MCP servers",
        `the tools of ${mcpServers.join(", ")} act outside the sandbox`,
        "disable those that can write, or give the reviewer a CODEX_HOME of its own",
      ),
    folder &&
      warn(
        ".codex/ folder",
        `once trusted, ${folder} can run commands outside the sandbox`,
        "read it before you trust this checkout",
      ),
  ];
  return gaps.filter((gap) => typeof gap === "object");
}

function checkSkill(root: string): Check {
  const [project, user] = [projectSite(root), userSite()];
  // Claude Code prefers the user's skill to the project's.
  const site = readReceipt(user) || !readReceipt(project) ? user : project;
  const receipt = readReceipt(site);
  const cure = self("install", ...(site === project ? ["--project"] : []));
  if (!receipt) return warn("skill", `not installed in ${site.skill} (the plugin brings its own)`, cure);
  const missing = ["SKILL.md", EXECUTABLE].find((file) => !existsSync(join(site.skill, file)));
  if (missing) return fail("skill", `${join(site.skill, missing)} is missing`, cure);
  if (receipt.version !== VERSION)
    return warn("skill", `${receipt.version} is installed, and this is ${VERSION}`, cure);
  return ok("skill", `${VERSION} in ${site.skill}`);
}
