import { NexusCommand } from '../../cli/command.js';

export class DaemonRun extends NexusCommand {
  static override summary = 'Run the daemon in the foreground.';
  static override description = 'Its log goes to standard output.';
  static override examples = ['nexus daemon run'];

  async run(): Promise<void> {
    await this.parse(DaemonRun);
    const { runDaemon } = await import('../../cli/run-daemon.js');
    await runDaemon(this);
  }
}
