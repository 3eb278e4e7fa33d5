# Reports a prompt, unless it is Claude's continuation after a limit, and mail has taken the place of that.
if [ -e "$NEXUS_CLAUDE_SPOOL/superseded" ]; then
  payload=$(cat)
  case $payload in
    *'"prompt":"Your claude.ai usage limit has reset.'*)
      echo '{"decision":"block","reason":"Mail from Nexus has started other work since the limit."}'
      exit 0
      ;;
  esac
  printf '%s' "$payload" | . "$CLAUDE_PLUGIN_ROOT/hooks/report.sh"
else
  . "$CLAUDE_PLUGIN_ROOT/hooks/report.sh"
fi
