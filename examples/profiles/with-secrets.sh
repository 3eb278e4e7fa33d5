#!/bin/sh
# with-secrets.sh FILE PROGRAM [ARGUMENT…]: runs a program with the variables that a file sets.
# Print only to stderr here, since stdout may carry the harness's protocol.
set -ae
. "$1"
shift
exec "$@"
