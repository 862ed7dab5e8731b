# How the executable is built. Sourced with $root set, by the checkout's scripts and by the npm package's launcher.

# Prints the Bun that is installed under a node_modules folder, whether or not install scripts were allowed.
# With pnpm, the package `bun` is a symlink, and the binary is beside its target.
find_bun() {
  for candidate in "$1"/bun/bin/bun.exe "$1"/@oven/bun-*/bin/bun "$1"/bun/../@oven/bun-*/bin/bun; do
    if "$candidate" --version >/dev/null 2>&1; then
      printf '%s\n' "$candidate"
      return
    fi
  done
  return 1
}

# compile BUN OUTFILE [PLATFORM]. The executable runs inside repositories under review, so it must load neither
# their bunfig.toml, which can run code, nor their .env.
compile() (
  bun=$1 outfile=$2 platform=${3:-}
  cd "$root" || exit
  mkdir -p "$(dirname "$outfile")"
  # Bun's --aot and trimming are experimental and cannot cross-compile, so they are used only where the suite runs.
  if [ "$(uname -sm) ${platform:-linux-x64}" = "Linux x86_64 linux-x64" ]; then
    set -- --aot --trim-locales=en --no-compile-function-source
  else
    set -- --bytecode ${platform:+"--target=bun-$platform"}
  fi
  "$bun" build src/main.ts --compile --format=esm --minify "$@" --disallow-code-generation-from-strings=strict \
    --no-compile-autoload-bunfig --no-compile-autoload-dotenv --outfile "$outfile.$$" >&2 &&
    mv -f "$outfile.$$" "$outfile"
)
