// The pane of a sleeping agent: a small shell that shows its last screen, and wakes it at a key.
import { writeFileSync } from 'node:fs';
import type { Screen } from '../../harnesses/bridge.js';
import { nexusScript } from '../../install/build.js';
import { paths } from '../../install/home.js';
import type { HostRequest } from '../backend.js';
import { hostArguments } from './open.js';
import { actOn, PARKED_MARK, type Pane } from './pane.js';

/**
 * It attaches from `/`, so that the server's variables do not pass for those of a shell in the project. A wake replaces
 * it, so it gets to its next round only if that has failed.
 */
const WAIT_FOR_KEY = String.raw`
export NEXUS_HOME="$1"; cat "$2" 2>/dev/null; agent=$3; shift 3
while stty -icanon -isig -echo min 1 time 0; do
  printf '\033[0m\n\033[7m asleep: any key wakes \033[0m'
  LC_ALL=C dd bs=64 count=1 >/dev/null 2>&1
  printf '\r\033[K\033[7m waking \033[0m '
  (cd /; for file; do test -e "$file" || exec nexus attach "$agent"; done; exec "$@" attach "$agent")
done`;

export function parkedCommand(home: string, sessionId: string): HostRequest['command'] {
  const nexus = [process.execPath, nexusScript()];
  return ['/bin/sh', '-c', WAIT_FOR_KEY, 'nexus-asleep', home, paths.lastScreen(home, sessionId), sessionId, ...nexus];
}

/** Runs in the host, which this ends. */
export async function park(pane: Pane, home: string, { lines }: Screen, cwd: string): Promise<void> {
  writeFileSync(paths.lastScreen(home, pane.sessionId), lines.join('\n').trimEnd(), { mode: 0o600 });
  const target = ['-t', pane.id];
  await actOn(pane, [
    ['respawn-pane', '-k', ...target, ...hostArguments({ command: parkedCommand(home, pane.sessionId), cwd })],
    ['set-option', '-p', '-F', ...target, PARKED_MARK, '#{pane_pid}'],
  ]);
}
