#!/bin/sh
# pi-acp runs this in place of pi, to which it passes no arguments of ours.
exec "${NEXUS_PI_PROGRAM:-pi}" -e "${0%/*}/tools.mjs" "$@"
