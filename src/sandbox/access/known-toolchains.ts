// Lists the folders in which common toolchains keep what a build needs, and which cannot be found by following PATH.
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { holdsCredential } from "../../base/credentials.ts";
import { readOrEmpty } from "../../base/files.ts";
import type { Variables } from "./environment.ts";

/** Each of these variables names a toolchain's folder, or a list of folders. */
const FOLDER_VARIABLES = [
  "VIRTUAL_ENV CONDA_PREFIX PYTHONHOME UV_PYTHON_INSTALL_DIR UV_PROJECT_ENVIRONMENT GOROOT GOMODCACHE JAVA_HOME",
  "MAVEN_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH ASDF_DIR COREPACK_HOME PLAYWRIGHT_BROWSERS_PATH",
  "CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH DEVELOPER_DIR SDKROOT",
].flatMap((names) => names.split(" "));

/** Lists the known toolchain paths, even missing ones. A settings file is listed only if it holds nothing secret. */
export function knownToolchainPaths(variables: Variables): string[] {
  const home = homedir();
  const folder = (variable: string, usual: string): string => variables[variable] || join(home, usual);
  const within = (parent: string, names: string): string[] => names.split(" ").map((name) => join(parent, name));
  const [data, config] = [folder("XDG_DATA_HOME", ".local/share"), folder("XDG_CONFIG_HOME", ".config")];
  const caches = [folder("XDG_CACHE_HOME", ".cache"), join(home, "Library/Caches")];
  const cargo = folder("CARGO_HOME", ".cargo");

  const folders = [
    ...FOLDER_VARIABLES.flatMap((name) => variables[name]?.split(":") ?? []),
    folder("RUSTUP_HOME", ".rustup"),
    ...within(cargo, "bin registry git"),
    ...goPaths(variables).map((path) => join(path, "pkg/mod")),
    folder("PYENV_ROOT", ".pyenv"),
    folder("RBENV_ROOT", ".rbenv"),
    folder("ASDF_DATA_DIR", ".asdf"),
    folder("VOLTA_HOME", ".volta"),
    join(folder("BUN_INSTALL", ".bun"), "install/global"),
    join(folder("SDKMAN_DIR", ".sdkman"), "candidates"),
    variables.MISE_DATA_DIR || join(data, "mise"),
    variables.MISE_STATE_DIR || join(folder("XDG_STATE_HOME", ".local/state"), "mise"),
    ...within(folder("GRADLE_USER_HOME", ".gradle"), "caches wrapper jdks"),
    ...within(data, "uv/python gem"),
    ...within(home, ".m2/repository .m2/wrapper .nuget/packages .gem/ruby .nodenv .yarn/berry/cache .pub-cache/hosted"),
    ...caches.flatMap((cache) => within(cache, "node/corepack ms-playwright pypoetry/virtualenvs")),
  ];
  const settings = [
    join(cargo, "config.toml"),
    join(variables.MISE_CONFIG_DIR || join(config, "mise"), "config.toml"),
    join(config, "go/env"),
    ...within(home, ".tool-versions .python-version"),
  ];
  return [...folders, ...settings.filter((file) => !holdsPrivateSettings(file))].filter(isAbsolute);
}

/** Lists Go's workspaces, which hold the user's own projects as well as the downloaded modules. */
export function goPaths(variables: Variables): string[] {
  return (variables.GOPATH || join(homedir(), "go")).split(":");
}

/**
 * Checks whether a settings file holds a credential or an `[env]` table. Such a table, which mise and Cargo support,
 * can set a secret under any name.
 */
export function holdsPrivateSettings(file: string): boolean {
  const text = readOrEmpty(file);
  return holdsCredential(text) || /^\s*\[*env[\].]/m.test(text);
}
