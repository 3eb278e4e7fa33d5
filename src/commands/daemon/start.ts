import { NexusCommand } from '../../cli/command.js';
import { ensureDaemon } from '../../client/daemon-control.js';
import { daemonLine } from '../../ui/daemon.js';

export class DaemonStart extends NexusCommand {
  static override summary = 'Start the daemon. Any command does so when it has to.';
  static override examples = ['nexus daemon start'];

  async run(): Promise<void> {
    await this.parse(DaemonStart);
    this.out.print(await ensureDaemon(this.nexus.calls.caller), daemonLine);
  }
}
