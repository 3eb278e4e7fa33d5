#!/bin/sh
# pi-acp runs this in place of pi, to which it passes no arguments of ours.
# "harness add --download" sets this variable, since its pi is not on PATH.
pi=${NEXUS_PI_PROGRAM:-pi}
if command -v "$pi" >/dev/null; then
  "$pi" -e "${0%/*}/tools.mjs" "$@"
  # pi-acp would outlive pi, and never end its turn.
  kill "$PPID"
  exit
fi

# pi-acp drops our stderr, so the cause goes back as the answer to each request, under its id.
missing='pi is not on PATH. Install it: npm install -g @earendil-works/pi-coding-agent'
while read -r request; do
  printf '%s,"type":"response","success":false,"error":"%s"}\n' "${request%?}" "$missing"
done
