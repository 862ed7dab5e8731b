name: Newest Codex and tmux

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - name: Let Codex's sandbox start
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build the newest release of tmux
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: ${{ runner.temp }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bison libevent-dev libncurses-dev pkg-config
          gh release download --repo tmux/tmux --pattern 'tmux-*.tar.gz' --output - | tar -xzf -
          cd tmux-*/
          ./configure
          make -j2
          sudo make install
      - run: scripts/matrix --codex latest
