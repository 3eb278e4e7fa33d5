import { NexusCommand } from '../cli/command.js';
import { initReport } from '../ui/init.js';

export class Init extends NexusCommand {
  static override summary = 'Set this repository up for tasks.';
  static override description =
    "It writes a [work] table to nexus.toml at the top of the repository, from the harnesses that are installed and the repository's own test command. It adds to a file that has no such table, and never changes one that has.";
  static override examples = ['nexus init'];

  async run(): Promise<void> {
    await this.parse(Init);
    const { init } = await import('../cli/init/init.js');
    this.out.print(await init(this), initReport);
  }
}
