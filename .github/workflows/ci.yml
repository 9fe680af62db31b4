name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  NO_COLOR: "1"

jobs:
  # All of .ci/run. Its real applications are Debian's packages.
  debian:
    runs-on: ubuntu-24.04
    container:
      image: node:20-bookworm
      # Chromium's children need someone to reap them.
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: .ci/run

  # Its other commands, as an ordinary user of each system, with the Chrome that the runner has.
  system:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends xvfb xauth xdotool postgresql
      - if: runner.os == 'macOS'
        run: brew install postgresql@17 && echo "$(brew --prefix postgresql@17)/bin" >> "$GITHUB_PATH"
      - if: runner.os == 'Windows'
        shell: pwsh
        run: Add-Content $env:GITHUB_PATH $env:PGBIN
      - run: npm ci --no-audit --no-fund
      - run: npm run lint
      # Signs in and reads with this system's browser, which tells a broken product from a test that assumes Linux.
      - run: node dist/keyporter.js demo
      - run: npm test
