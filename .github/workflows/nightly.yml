# Vendors release weekly. This hears of a change before users do.
name: Latest vendors

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      # The image comes with it.
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - uses: mamba-org/setup-micromamba@v2
      - name: Install what the vendors need, and allow their user namespaces
        run: |
          sudo apt-get update
          sudo apt-get install -y tmux iproute2 bubblewrap socat direnv
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:vendors -- --latest --all
