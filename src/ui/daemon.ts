import type { DaemonStatus } from '../protocol/daemon-api.js';
import type { Installed, Service, Uninstalled } from '../protocol/service.js';
import { printable } from '../text/strings.js';

export function daemonLine({ running, pid, version }: DaemonStatus): string {
  return running ? `The daemon runs as process ${pid}, version ${version}.` : 'The daemon is not running.';
}

export function statusLines(status: DaemonStatus): string {
  return [daemonLine(status), ...(status.service ? [serviceLine(status.service)] : [])].join('\n');
}

export function serviceLine({ file, restore }: Service): string {
  return printable(`It is installed to start at login${restore ? ', and to restore the agents' : ''}: ${file}`);
}

export function installedLines({ manager, file, restore, problem }: Installed): string {
  if (problem) return printable(`Wrote ${file}, but it is not in force yet. ${problem}`);
  return [
    printable(`Wrote ${file}`),
    `The daemon now starts at login${restore ? ', and restores the agents' : '. Add --restore to have the agents restored too'}.`,
    ...(manager === 'systemd'
      ? ['systemd stops it at your last logout. To keep it running, and start it at boot, run: loginctl enable-linger']
      : []),
  ].join('\n');
}

export function uninstalledLine({ removed }: Uninstalled): string {
  return removed ? printable(`Removed ${removed.file}`) : 'The daemon is not installed.';
}
