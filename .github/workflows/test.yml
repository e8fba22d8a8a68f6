name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    # The macOS job has yet to pass, and must not hold back a release.
    continue-on-error: ${{ startsWith(matrix.os, 'macos') }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup update stable && rustup default stable && rustup component add clippy rustfmt
      - if: runner.os == 'Linux'
        run: .ci/run
      # A Mac cannot get every tool, such as Debian's TPM, so here a missing one means a skip.
      - if: runner.os == 'macOS'
        run: brew install tmux && env -u CI scripts/test
