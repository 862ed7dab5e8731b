// Decides which variables reach a command in the sandbox. All others are withheld, whatever their names.
import { holdsCredential } from "../../base/credentials.ts";
import { ALLOW_VARIABLE, readAllowed } from "./allow.ts";

export type Variables = Record<string, string | undefined>;

const ALLOWED_NAMES = new Set(
  [
    "PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME",
    "GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM",
    "NODE_PATH NVM_DIR NVM_BIN FNM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR PLAYWRIGHT_BROWSERS_PATH",
    "PYTHONPATH PYTHONHOME VIRTUAL_ENV PYENV_ROOT PYENV_VERSION CONDA_PREFIX CONDA_DEFAULT_ENV MAMBA_ROOT_PREFIX",
    "UV_PYTHON UV_PYTHON_INSTALL_DIR UV_PROJECT_ENVIRONMENT",
    "CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS",
    "GOROOT GOPATH GOMODCACHE GOFLAGS GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS",
    "JAVA_HOME MAVEN_HOME GRADLE_USER_HOME SDKMAN_DIR ANDROID_HOME DOTNET_ROOT",
    "GEM_HOME GEM_PATH RBENV_ROOT RBENV_VERSION",
    "MISE_DATA_DIR MISE_CONFIG_DIR MISE_STATE_DIR ASDF_DIR ASDF_DATA_DIR",
    "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH",
    "DEVELOPER_DIR SDKROOT HOMEBREW_PREFIX LOCALE_ARCHIVE NIX_LD NIX_LD_LIBRARY_PATH",
  ].flatMap((names) => names.split(" ")),
);

/** Picks the listed variables whose values hold no credential, and those that the user has allowed by name. */
export function allowedVariables(all: Variables): Record<string, string> {
  const named = [ALLOW_VARIABLE, "PATH", ...readAllowed(all[ALLOW_VARIABLE]).variables];
  const isListed = (name: string): boolean => ALLOWED_NAMES.has(name) || /^LC_[A-Z]+$/.test(name);
  const entries = Object.entries(all).flatMap(([name, value]): [string, string][] =>
    value !== undefined && (named.includes(name) || (isListed(name) && !holdsCredential(value))) ? [[name, value]] : [],
  );
  return Object.fromEntries(entries);
}
