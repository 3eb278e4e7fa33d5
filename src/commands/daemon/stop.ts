import { NexusCommand } from '../../cli/command.js';
import { stopDaemon } from '../../client/daemon-control.js';
import { daemonLine } from '../../ui/daemon.js';

export class DaemonStop extends NexusCommand {
  static override summary = 'Stop the daemon, and leave the agents running.';
  static override description =
    'A command that is still waiting or following, or an agent that sends a message, starts it again.';
  static override examples = ['nexus daemon stop'];

  async run(): Promise<void> {
    await this.parse(DaemonStop);
    const { wasRunning, ...status } = await stopDaemon(this.nexus.calls.caller);
    this.out.print(status, wasRunning ? () => 'The daemon has stopped. Its agents keep running.' : daemonLine);
  }
}
