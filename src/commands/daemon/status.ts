import { NexusCommand } from '../../cli/command.js';
import { daemonStatus } from '../../client/daemon-control.js';
import { statusLines } from '../../ui/daemon.js';

export class DaemonStatus extends NexusCommand {
  static override summary = 'Say whether the daemon runs and is installed.';
  static override description = 'It does not start the daemon.';
  static override examples = ['nexus daemon status --json'];

  async run(): Promise<void> {
    await this.parse(DaemonStatus);
    this.out.print(await daemonStatus(this.nexus.calls.caller), statusLines);
  }
}
