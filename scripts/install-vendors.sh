#!/bin/sh
# Usage: install-vendors.sh [PINS [DIRECTORY]]. Installs the vendor CLIs that PINS names, unless they are there.
set -eu
pins=${1:-test/vendors/pins}
tools=${2:-.tools/vendors}

for part in . opencode-2; do
  cmp -s "$pins/$part/package.json" "$tools/$part/package.installed" && continue
  mkdir -p "$tools/$part"
  cp "$pins/$part/package.json" "$tools/$part/package.json"
  npm install --prefix "$tools/$part" --no-audit --no-fund --loglevel=error
  cp "$pins/$part/package.json" "$tools/$part/package.installed"
done
if ! cmp -s "$pins/requirements.txt" "$tools/requirements.installed"; then
  python3 -m venv --clear "$tools/python"
  "$tools/python/bin/pip" install --quiet --requirement "$pins/requirements.txt"
  cp "$pins/requirements.txt" "$tools/requirements.installed"
fi
