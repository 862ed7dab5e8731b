# Sourced by every script: puts the pinned Bun on PATH, installs the dependencies, and changes to the checkout.
set -eu
called_from=$PWD
root=$(cd "$(dirname "$0")/.." && pwd -P)
cd "$root"
. scripts/lib/compile.sh

# Installs the programs that are missing where that takes no password, or else prints the command that does.
need() {
  missing=
  for program; do
    command -v "$program" >/dev/null || missing="$missing $program"
  done
  [ -n "$missing" ] || return 0
  packages=$(echo "$missing " | sed 's/ ps / procps /; s/ cc / gcc /; s/ node / nodejs /')
  if command -v brew >/dev/null; then
    brew install $missing >&2
    return
  elif command -v apt-get >/dev/null; then
    packages=$(echo "$packages" | sed 's/ go / golang-go /')
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq$packages"
  elif command -v dnf >/dev/null; then
    install="dnf install -y$packages"
  elif command -v pacman >/dev/null; then
    install="pacman -S --noconfirm$packages"
  else
    echo "Install these with your package manager (on macOS: brew install$missing), and run this again:$missing" >&2
    return 1
  fi
  if [ "$(id -u)" = 0 ]; then
    sh -c "$install" >&2
  elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install" >&2
  else
    printf "Missing:%s. Run this, and then the script again:\n  sudo sh -c '%s'\n" "$missing" "$install" >&2
    return 1
  fi
}

# What the tests' small projects are built and tested with.
need_for_projects() {
  need node npm make cc
  if command -v apt-get >/dev/null; then
    /usr/bin/python3 -c 'import pytest' 2>/dev/null || need python3-pytest
  fi
}

build() {
  compile "$(command -v bun)" dist/codex-pane
}

pinned=$(sed -n 's/^ *"bun": "\(.*\)".*/\1/p' package.json)
if [ "$(bun --version 2>/dev/null || true)" != "$pinned" ]; then
  home="$root/.cache/bun-$pinned"
  if ! find_bun "$home/node_modules" >/dev/null; then
    mkdir -p "$home"
    echo '{}' >"$home/package.json"
    if command -v npm >/dev/null; then
      npm install --prefix "$home" --ignore-scripts --no-audit --no-fund --loglevel=error "bun@$pinned" >&2
    elif command -v bun >/dev/null; then
      bun add --cwd "$home" --ignore-scripts "bun@$pinned" >&2
    else
      echo "Fetching Bun $pinned takes npm, or any Bun. Install one (apt install npm, or brew install node)." >&2
      exit 1
    fi
  fi
  [ -x "$home/bin/bun" ] || { mkdir -p "$home/bin" && ln -sf "$(find_bun "$home/node_modules")" "$home/bin/bun"; }
  PATH="$home/bin:$PATH"
fi
bun install --frozen-lockfile --ignore-scripts --no-summary >&2
