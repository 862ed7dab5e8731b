#!/bin/sh
# Installs tmux VERSION into PREFIX: conda-forge's build, or else one from Debian's source.
set -eu
version=$1 prefix=$2
if command -v micromamba >/dev/null &&
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "tmux==$version"; then
  exit
fi

# This takes a C compiler, autoconf, automake, bison, pkg-config, libevent-dev and libncurses-dev.
[ "$version" = 3.7c ]
checksum=d456fda1e6d6a728bf22aee4689b1f37597417e27433157207508039367f3ff1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mirror=$(apt-get indextargets --format '$(REPO_URI)' | grep '/debian/$' | head -n 1)
curl -fsSL -o source.tar.gz "${mirror}pool/main/t/tmux/tmux_$version.orig.tar.gz"
echo "$checksum  source.tar.gz" | sha256sum -c -
tar -xzf source.tar.gz --strip-components=1
sh autogen.sh
./configure --prefix="$prefix"
make -j2 install
