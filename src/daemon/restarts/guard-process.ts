// The guard: a shell that sleeps on a pipe from the daemon, and starts another once that pipe closes.
import { spawn, type ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { bundleCommand } from '../../install/build.js';
import { paths } from '../../install/home.js';
import { comebackFlag } from '../../store/comeback.js';
import { nodeProgram } from '../../system/programs.js';

/** The seconds before each try. A daemon that dies young leaves its guard only those that are left. */
export const PAUSES = [1, 2, 5, 15, 60, 300];

/**
 * Each line on the pipe replaces the pauses. The new daemon takes the flag away once it has a guard of its own, so this
 * one tries again only if it dies before that. An upgrade may have removed Node or Nexus from under it.
 */
const SCRIPT = `: nexus-guard
flag=$1 log=$2 node=$3 run=$4 home=$5 pauses=$6 PATH=$PATH:/usr/bin:/bin
while read -r line; do pauses=$line; done
test -e "$flag" || exit 0
touch -c "$flag"
set -- $pauses
for pause; do
  shift
  sleep "$pause"
  test -e "$flag" || exit 0
  if test -e "$node" && test -e "$run"; then "$node" "$run" daemon "$home" comeback $#
  else NEXUS_HOME=$home nexus daemon start; fi && exit 0
  test -e "$flag" || exit 0
done
echo "$(date -u +%Y-%m-%dT%H:%M:%S.000Z) error The daemon keeps dying, so it stays down until a command starts it." >>"$log"
echo gave up >"$flag"`;

export function startGuard(home: string, triesLeft: number): ChildProcess {
  const [node, run = ''] = bundleCommand(nodeProgram(process.env), 'daemon', home);
  const args = [comebackFlag(home, process.pid), paths.daemonLog(home), node, run, home, lastPauses(triesLeft)];
  const guard = spawn('/bin/sh', ['-c', SCRIPT, 'nexus-guard', ...args], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Its exit says as much as a broken pipe does.
  (guard.stdin as Socket | undefined)?.on('error', () => guard.kill('SIGKILL'));
  return guard;
}

export function renewTries(guard: ChildProcess): void {
  guard.stdin?.write(`${lastPauses(PAUSES.length)}\n`);
}

function lastPauses(count: number): string {
  return PAUSES.slice(PAUSES.length - count).join(' ');
}
