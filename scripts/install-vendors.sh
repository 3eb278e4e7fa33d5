#!/bin/sh
# Installs the pinned vendor CLIs into .tools/, unless they are there.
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
