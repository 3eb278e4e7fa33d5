import { Flags } from '@oclif/core';
import { NexusCommand } from '../../cli/command.js';
import { installedLines } from '../../ui/daemon.js';

export class DaemonInstall extends NexusCommand {
  static override summary = 'Start the daemon at each login.';
  static override description =
    'It writes a systemd user unit or a launchd agent. From then on a daemon that dies is always replaced. It exits 1 if systemd or launchd does not take the file.';
  static override examples = ['nexus daemon install', 'nexus daemon install --restore', 'nexus daemon install --web'];
  static override flags = {
    restore: Flags.boolean({ description: 'Also run "nexus restore", which starts agents.' }),
    web: Flags.boolean({ description: 'Also keep "nexus web" running, which opens a port on loopback.' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(DaemonInstall);
    const installed = await this.nexus.installService({ restore: flags.restore, web: flags.web });
    this.out.print(installed, installedLines);
    if (installed.problem) process.exitCode = 1;
  }
}
