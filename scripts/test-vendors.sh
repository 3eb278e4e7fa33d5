#!/bin/sh
# Runs the tests of the real vendor CLIs, with only loopback to reach. Arguments go to vitest.
set -eu
sh scripts/install-vendors.sh
exec sh scripts/offline.sh node_modules/.bin/vitest run --project vendors \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
