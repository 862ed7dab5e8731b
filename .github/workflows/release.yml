name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - name: Let Codex's sandbox start
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test
      - uses: actions/upload-artifact@v7
        with:
          name: linux-x64
          path: dist/codex-pane

  release:
    needs: linux
    runs-on: macos-latest
    timeout-minutes: 40
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: linux-x64
          path: dist/tested/linux-x64
      - name: Let the Intel build start
        run: softwareupdate --install-rosetta --agree-to-license
      - name: Build, sign, start and pack
        run: scripts/package dist/tested
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/packages/*.tar.gz dist/packages/SHA256SUMS
