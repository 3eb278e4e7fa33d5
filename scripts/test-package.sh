#!/bin/sh
# Installs the package outside the checkout, then tests it with only loopback to reach. Arguments go to vitest.
# NEXUS_INSTALLS may name a directory that test/package/install.sh has filled already.
set -eu
sh scripts/install-vendors.sh
if [ -z "${NEXUS_INSTALLS-}" ]; then
  NEXUS_INSTALLS=$(mktemp -d)
  export NEXUS_INSTALLS
  trap 'rm -rf "$NEXUS_INSTALLS"' EXIT
  sh test/package/install.sh "$NEXUS_INSTALLS"
fi
sh scripts/offline.sh node_modules/.bin/vitest run --project package \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
