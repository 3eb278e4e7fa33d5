# Runs an agent's MCP server: sh mcp.sh NODE [ARGUMENT...]
# Most agents call a tool once in minutes, so the server ends when it is idle, and this shell starts it again.
node=$1
shift
server=${0%.sh}.cjs
# A relay of mail has to stay, and to be the harness's own child.
[ -z "$NEXUS_RELAY" ] || exec "$node" "$server" "$@"

exec 3<&0
taken=.
while :; do
  NEXUS_MCP_TAKEN=${taken%.} "$node" "$server" "$@" <&3 3<&- &
  trap 'kill $!; exit 1' HUP INT TERM
  wait $!
  status=$?
  trap - HUP INT TERM
  [ $status = 75 ] || exit $status

  # Waits for one byte, and leaves the rest in the pipe. The dot keeps a newline, and alone means the end of the input.
  taken=$(exec 2>/dev/null; command -p dd bs=1 count=1 && echo .)
  [ -x "$node" ] || node=node
  case $taken in
    .) exit 0 ;;
    # An input that does not block cannot be waited for.
    '') exec "$node" "$server" "$@" ;;
  esac
done
