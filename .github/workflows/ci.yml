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
    name: ${{ matrix.run }} (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      # Both images come with Chrome. Ubuntu's own Chromium is a snap.
      CHROMIUM: ${{ startsWith(matrix.os, 'macos') && '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome' || 'google-chrome' }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, run: .ci/run format types lint unused generated workflows }
          - { os: ubuntu-latest, run: .ci/run core thorough portable, node: '20.19' }
          - { os: ubuntu-latest, run: .ci/run old-node new-node browser }
          - { os: ubuntu-latest, run: .ci/run vendors package }
          - { os: macos-latest, run: npm test && npm run test:thorough }
          - { os: macos-latest, run: .ci/run browser vendors package }
    steps:
      - uses: actions/checkout@v5
        with:
          # A test builds the released commit.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node || 22 }}
          cache: npm
      - id: python
        uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - if: contains(matrix.run, 'vendors')
        uses: actions/cache@v4
        with:
          path: .tools/vendors
          key: vendors-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('test/vendors/pins/**') }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the tests and Codex's sandbox make
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.run }}
