#!/bin/sh
# Installs the working tree into an empty directory, in the ways that docs/install.md gives.
# All that needs the registry happens here, so that the tests can run without a network.
set -eu
into=$1
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error
# Anything that needs a compiler fails.
export CC=false CXX=false

# A repository of its own, so that changes count before they are committed.
snapshot() { git --git-dir "$into/source/.git" --work-tree . -c user.name=Test -c user.email=test@example.com "$@"; }
git init --quiet "$into/source"
snapshot add --all
snapshot commit --quiet --no-gpg-sign --no-verify --message Snapshot
cd "$into"

npm pack "git+file://$into/source"
npm install --global --prefix "$into/global" ./nexus-orchestrator-*.tgz
npm install --prefix "$into/local" "git+file://$into/source"
rm -rf source

for harness in claude codex; do
  NEXUS_HOME="$into/nexus" global/bin/nexus harness setup $harness
done
