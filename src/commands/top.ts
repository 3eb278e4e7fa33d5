import { flagsFrom, NexusCommand } from '../cli/command.js';
import { openDashboard } from '../cli/dashboard.js';
import { GROUP_FLAGS } from '../cli/flag-specs.js';

export class Top extends NexusCommand {
  static override summary = 'Watch and steer agents and tasks on a live dashboard.';
  static override description = 'With --json it prints the list of agents at each change instead.';
  static override examples = ['nexus top', 'nexus top --project shop'];
  static override flags = flagsFrom({ project: GROUP_FLAGS.project });

  async run(): Promise<void> {
    const { flags } = await this.parse(Top);
    await openDashboard(this, { picker: false, project: flags.project });
  }
}
