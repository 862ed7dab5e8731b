// For tests that install the product outside the checkout.
import { dirname } from "node:path";
import { ROOT } from "./programs.ts";

export const NPM = Bun.which("npm");

/** So that what is tested is the working tree, and not the last commit. */
export function copyOfRepository(rig) {
  const copy = `${rig.root}/source`;
  const files = "git -c safe.directory='*' ls-files -co --exclude-standard";
  rig.sh(`mkdir ${copy}; ${files} | tar -cf - -T - | tar -xf - -C ${copy}`, ROOT);
  rig.sh("git init -q; git add .; git commit -qm all", copy);
  return copy;
}

/** Runs programs that must succeed, with npm on PATH and pointed at the registry. */
export function runnerFor(rig, registry) {
  Object.assign(rig.env, {
    PATH: `${rig.env.PATH}:${rig.root}/prefix/bin:${dirname(NPM)}:${dirname(Bun.which("node"))}`,
    npm_config_registry: registry.url,
  });
  rig.write(`${rig.home}/.npmrc`, `registry=${registry.url}\n`);
  return async (...argv) => {
    const { code, stdout, stderr } = await rig.spawn(argv, { cwd: rig.root, stdin: "" });
    if (code !== 0) throw new Error(`${argv.join(" ")}: ${stdout}${stderr}`);
    return stdout.trim();
  };
}
