#!/bin/sh
# Runs the tests of the real vendor CLIs, with only loopback to reach.
# --latest or --oldest runs them on those versions, in place of the pinned ones. Other arguments go to vitest.
set -eu
versions=
for argument; do
  shift
  case $argument in
    --latest | --oldest) versions=${argument#--} ;;
    *) set -- "$@" "$argument" ;;
  esac
done

if [ -n "$versions" ]; then
  export VENDORS=.tools/vendors-$versions
  node_modules/.bin/tsx scripts/vendor-pins.ts "$versions" "$VENDORS/pins"
  sh scripts/install-vendors.sh "$VENDORS/pins" "$VENDORS"
else
  sh scripts/install-vendors.sh
fi
exec sh scripts/offline.sh node_modules/.bin/vitest run --project vendors \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
