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

jobs:
  check:
    name: ${{ matrix.steps }} (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, steps: format types lint unused generated workflows }
          - { os: ubuntu-latest, steps: core old-tmux new-tmux }
          - { os: ubuntu-latest, steps: old-node new-node }
          - { os: ubuntu-latest, steps: vendors }
          - { os: ubuntu-latest, steps: package }
          - { os: macos-latest, steps: core }
          - { os: macos-latest, steps: vendors }
          - { os: macos-latest, steps: package }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the tests and Codex's sandbox make
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run ${{ matrix.steps }}
