#!/bin/sh
# Usage: install-vendors.sh [PINS [DIRECTORY]]. Installs the vendor CLIs that PINS names, unless they are there.
set -eu
pins=${1:-test/vendors/pins}
mkdir -p "${2:-.tools/vendors}"
tools=$(cd "${2:-.tools/vendors}" && pwd)

from_npm() {
  cmp -s "$pins/$1/package.json" "$tools/$1/package.installed" && return
  mkdir -p "$tools/$1"
  cp "$pins/$1/package.json" "$tools/$1/package.json"
  npm install --prefix "$tools/$1" --no-audit --no-fund --loglevel=error
  cp "$pins/$1/package.json" "$tools/$1/package.installed"
}

from_pypi() {
  cmp -s "$pins/$1/requirements.txt" "$tools/$1/requirements.installed" && return
  python3 -m venv --clear "$tools/$1/python"
  "$tools/$1/python/bin/pip" install --quiet --requirement "$pins/$1/requirements.txt"
  cp "$pins/$1/requirements.txt" "$tools/$1/requirements.installed"
}

from_npm .
from_npm opencode-2
from_pypi .

# The agents of the shipped manifests need a newer Node and Python than Nexus does.
if [ ! -d "$tools/runtimes/bin" ]; then
  command -v micromamba >/dev/null || { echo 'The vendor tests need micromamba, to install Node 24 and Python 3.12.' >&2 && exit 1; }
  micromamba create --yes --quiet --prefix "$tools/runtimes" --override-channels --channel conda-forge 'nodejs>=24.15,<25' python=3.12
fi
PATH=$tools/runtimes/bin:$PATH
from_npm manifests
from_pypi manifests
