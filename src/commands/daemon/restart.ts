import { NexusCommand } from '../../cli/command.js';
import { ensureDaemon, stopDaemon } from '../../client/daemon-control.js';
import { daemonLine } from '../../ui/daemon.js';

export class DaemonRestart extends NexusCommand {
  static override summary = 'Stop the daemon and start another. Running turns go on.';
  static override description = 'A daemon that does not answer is killed. That loses no mail.';
  static override examples = ['nexus daemon restart'];

  async run(): Promise<void> {
    await this.parse(DaemonRestart);
    await stopDaemon(this.nexus.calls.caller);
    this.out.print(await ensureDaemon(this.nexus.calls.caller), daemonLine);
  }
}
