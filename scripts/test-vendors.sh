#!/bin/sh
# Installs the pinned vendor CLIs into .tools/, then runs the vendor tests. Arguments go to vitest.
set -eu
tools=.tools/vendors
pins=test/vendors/pins
mkdir -p $tools

if ! cmp -s $pins/package.json $tools/package.installed; then
  cp $pins/package.json $tools/package.json
  npm install --prefix $tools --no-audit --no-fund --loglevel=error
  cp $pins/package.json $tools/package.installed
fi
if ! cmp -s $pins/requirements.txt $tools/requirements.installed; then
  python3 -m venv --clear $tools/python
  $tools/python/bin/pip install --quiet --requirement $pins/requirements.txt
  cp $pins/requirements.txt $tools/requirements.installed
fi

exec sh scripts/offline.sh node_modules/.bin/vitest run --project vendors \
  --reporter=verbose --reporter=./test/support/no-skips.ts "$@"
