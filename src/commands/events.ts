import { NexusCommand } from '../cli/command.js';
import { eventLines } from '../ui/events.js';

export class Events extends NexusCommand {
  static override summary = 'Follow the changes of agents and messages as they happen.';
  static override examples = ['nexus events --json'];

  async run(): Promise<void> {
    await this.parse(Events);
    for await (const event of this.nexus.events()) this.out.print(event, eventLines);
  }
}
