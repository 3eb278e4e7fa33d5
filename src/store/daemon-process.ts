// Which process the daemon is, so that one which has stopped answering can be named and replaced.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { paths } from '../install/home.js';
import { parseJson } from '../system/json.js';
import { identify, isAlive, type ProcessId } from '../system/processes.js';

export function noteDaemonProcess(home: string): void {
  writeFileSync(paths.daemonProcess(home), JSON.stringify(identify(process.pid)), { mode: 0o600 });
}

export function findDaemonProcess(home: string): ProcessId | undefined {
  const path = paths.daemonProcess(home);
  const noted = existsSync(path) ? (parseJson(readFileSync(path, 'utf8')) as ProcessId | undefined) : undefined;
  return noted && isAlive(noted) ? noted : undefined;
}
