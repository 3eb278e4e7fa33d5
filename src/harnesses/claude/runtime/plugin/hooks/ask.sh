# Reports a permission request, then waits for Nexus to answer. Claude shows its own dialog meanwhile.
answer="$NEXUS_CLAUDE_SPOOL/$$.answer"
mkfifo -m 600 "$answer" 2>/dev/null || exit 0
# Opened for writing too, so that this does not block, and before the report, so that no answer comes too early.
exec 3<>"$answer"
. "$CLAUDE_PLUGIN_ROOT/hooks/report.sh"
read -r decision <&3
printf '%s' "$decision"
