import { NexusCommand } from '../cli/command.js';
import { openDashboard } from '../cli/dashboard.js';

export class Top extends NexusCommand {
  static override summary = 'Watch and steer all agents on a live dashboard.';
  static override description = 'With --json it prints the list of agents at each change instead.';
  static override examples = ['nexus top'];

  async run(): Promise<void> {
    await this.parse(Top);
    await openDashboard(this, { picker: false });
  }
}
