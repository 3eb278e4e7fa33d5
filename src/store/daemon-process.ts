// Which process the daemon is, so that one which has stopped answering can be named and replaced.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { paths } from '../install/home.js';
import { identify, isAlive, type ProcessId } from '../system/processes.js';

export function noteDaemonProcess(home: string): void {
  writeFileSync(paths.daemonProcess(home), `${process.pid} ${identify(process.pid)?.started}\n`, { mode: 0o600 });
}

export function findDaemonProcess(home: string): ProcessId | undefined {
  const path = paths.daemonProcess(home);
  const [, pid, started] = /^(\d+) (.+)\n$/.exec(existsSync(path) ? readFileSync(path, 'utf8') : '') ?? [];
  const daemon = started === undefined ? undefined : { pid: Number(pid), started };
  return daemon && isAlive(daemon) ? daemon : undefined;
}
