# Sourced by the shell that Claude starts for a hook, so an event costs one `cat`.
# The payload gets a file of its own, since parallel hooks would interleave in a shared one.
# The line that announces it is short enough to be appended whole, and gives the order.
umask 077
cd "${NEXUS_CLAUDE_SPOOL:-/nonexistent}" 2>/dev/null || exit 0
cat >"$$.json" && echo "$$ $CLAUDE_PID" >>index || exit 0
