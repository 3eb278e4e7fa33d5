import type { DaemonStatus } from '../protocol/daemon-api.js';

export function daemonLine({ running, pid, version }: DaemonStatus): string {
  return running ? `The daemon runs as process ${pid}, version ${version}.` : 'The daemon is not running.';
}
