import type { DaemonStatus } from '../protocol/daemon-api.js';
import type { Installed, Service, Uninstalled } from '../protocol/service.js';
import { printable } from '../text/strings.js';

export function daemonLine({ running, pid, version }: DaemonStatus): string {
  return running ? `The daemon runs as process ${pid}, version ${version}.` : 'The daemon is not running.';
}

export function statusLines(status: DaemonStatus): string {
  const { service } = status;
  return [
    daemonLine(status),
    ...(service ? [serviceLine(service)] : []),
    ...(service?.web ? [printable(`The web page is installed to keep running: ${service.web.file}`)] : []),
  ].join('\n');
}

export function serviceLine({ file, restore }: Service): string {
  return printable(`It is installed to start at login${restore ? ', and to restore the agents' : ''}: ${file}`);
}

export function installedLines(installed: Installed): string {
  const { manager, restore, web, problem } = installed;
  const files = filesOf(installed);
  if (problem)
    return printable(`Wrote ${files.join(' and ')}, but ${web ? 'they are' : 'it is'} not in force yet. ${problem}`);
  return [
    ...files.map((file) => printable(`Wrote ${file}`)),
    `The daemon now starts at login${restore ? ', and restores the agents' : '. Add --restore to have the agents restored too'}.`,
    ...(web ? ['The web page is kept running. "nexus web" prints a link that pairs a browser.'] : []),
    ...(manager === 'systemd'
      ? ['systemd stops it at your last logout. To keep it running, and start it at boot, run: loginctl enable-linger']
      : []),
  ].join('\n');
}

export function uninstalledLine({ removed }: Uninstalled): string {
  if (!removed) return 'The daemon is not installed.';
  return filesOf(removed)
    .map((file) => printable(`Removed ${file}`))
    .join('\n');
}

function filesOf({ file, web }: Service): string[] {
  return web ? [file, web.file] : [file];
}
