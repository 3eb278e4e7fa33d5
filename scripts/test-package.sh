#!/bin/sh
# Installs the package outside the checkout, then tests it with only loopback to reach. Arguments go to vitest.
set -eu
sh scripts/install-vendors.sh
NEXUS_INSTALLS=$(mktemp -d)
export NEXUS_INSTALLS
trap 'rm -rf "$NEXUS_INSTALLS"' EXIT
sh test/package/install.sh "$NEXUS_INSTALLS"
sh scripts/offline.sh node_modules/.bin/vitest run --project package \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
