#!/bin/sh
# Runs the tests of the real vendor CLIs, with only loopback to reach.
# --latest or --oldest runs them on those versions, in place of the pinned ones. --all gives the shipped manifests the
# whole conformance suite, and on the pinned versions notes the results for the capability table. Other arguments go to vitest.
set -eu
versions=
for argument; do
  shift
  case $argument in
    --latest | --oldest) versions=${argument#--} ;;
    --all) export CONFORMANCE=all ;;
    *) set -- "$@" "$argument" ;;
  esac
done

if [ -n "$versions" ]; then
  export VENDORS=.tools/vendors-$versions
  node_modules/.bin/tsx scripts/vendor-pins.ts "$versions" "$VENDORS/pins"
  sh scripts/install-vendors.sh "$VENDORS/pins" "$VENDORS"
else
  sh scripts/install-vendors.sh
  if [ -n "${CONFORMANCE-}" ] && [ -z "${VENDOR_PATH-}" ]; then
    set -- --reporter=./test/vendors/conformance/results.ts "$@"
  fi
fi
exec sh scripts/offline.sh node_modules/.bin/vitest run --project vendors \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
