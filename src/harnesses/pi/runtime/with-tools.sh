#!/bin/sh
# pi-acp runs this in place of pi, to which it passes no arguments of ours.
pi -e "${0%/*}/tools.mjs" "$@"
# pi-acp would outlive pi, and never end its turn. It does report a pi that could not be run.
[ $? -eq 127 ] || kill "$PPID"
