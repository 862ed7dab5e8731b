#!/bin/sh
# Unpacks Debian's bwrap into PREFIX. It is not installed, since Codex would then take it in every test.
set -eu
mkdir -p "$1"
cd "$1"
apt-get download -qq bubblewrap || { apt-get update -qq && apt-get download -qq bubblewrap; }
dpkg-deb --extract bubblewrap_*.deb .
rm bubblewrap_*.deb
