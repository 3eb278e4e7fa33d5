#!/bin/sh
# sandbox.sh [BWRAP OPTION…] PROGRAM [ARGUMENT…]: runs a program that can read everything, and write to little.
set -eu

# Nexus sets these two for an agent, and not when it asks for the version.
if [ -n "${NEXUS_SCRATCH-}" ]; then
  # A worktree commits to its repository. Hooks and settings stay read-only, since your own git runs them.
  if git=$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null); then
    set -- --bind "$git" "$git" --ro-bind-try "$git/hooks" "$git/hooks" --ro-bind "$git/config" "$git/config" "$@"
  fi
  sockets=$(realpath "$NEXUS_SOCKETS")
  set -- --bind "$PWD" "$PWD" --bind "$NEXUS_SCRATCH" "$NEXUS_SCRATCH" --bind "$sockets" "$sockets" "$@"
fi

# No --unshare-pid, since Nexus knows an agent's processes by their ids. No --new-session, since a TUI needs its terminal.
exec bwrap --unshare-user --cap-drop ALL --ro-bind / / --dev /dev --proc /proc --tmpfs /var/tmp --setenv TMPDIR /var/tmp "$@"
