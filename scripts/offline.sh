#!/bin/sh
# Runs a command with only loopback to reach, where a network namespace can be made.
up='ip link set lo up && exec "$@"'
for flags in '--net' '--net --map-root-user'; do
  if unshare $flags ip link set lo up 2>/dev/null; then exec unshare $flags sh -c "$up" sh "$@"; fi
done
echo 'No network namespace can be made here, so this runs with the network in reach.' >&2
exec "$@"
