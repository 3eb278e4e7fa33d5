import { NexusCommand } from '../../cli/command.js';
import { uninstalledLine } from '../../ui/daemon.js';

export class DaemonUninstall extends NexusCommand {
  static override summary = 'Remove what "daemon install" wrote. The agents keep running.';
  static override examples = ['nexus daemon uninstall'];

  async run(): Promise<void> {
    await this.parse(DaemonUninstall);
    this.out.print(await this.nexus.uninstallService(), uninstalledLine);
  }
}
