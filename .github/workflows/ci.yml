name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  crate:
    name: ${{ matrix.crate }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        # macOS runs on Arm, so it holds NEON to the committed digests.
        os: [ubuntu-latest, macos-latest, windows-latest]
        crate:
          - er-genome
          - er-lanes
          - er-evo
          - er-neuro
          - er-rules
          - er-rl
          - er-physics
          - er-tasks
          - er-scenarios
          - er-lab
          - er-report
          - er-cli
          - er-tests
          - er-benches
          - er-fuzz
          - xtask
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
        with:
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.crate }}
      - run: cargo xtask test --package ${{ matrix.crate }}

  browser:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: cargo xtask browser
        env:
          CHROMIUM: /usr/bin/google-chrome

  chore:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        chore: [python, mpi, packages]
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@1.100.1
      - uses: Swatinem/rust-cache@v2
      - if: matrix.chore == 'mpi'
        run: sudo apt-get update && sudo apt-get install --yes libopenmpi-dev openmpi-bin libclang-dev
      - run: cargo xtask ${{ matrix.chore }}

  workflows:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: docker://rhysd/actionlint:1.7.7
