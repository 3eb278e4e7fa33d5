import { flagsFrom, NexusCommand } from '../cli/command.js';
import { eventLines } from '../ui/events.js';

export class Events extends NexusCommand {
  static override summary = 'Follow the changes of agents and messages as they happen.';
  static override examples = ['nexus events --json', 'nexus events --json --after e_x3k9qz0b.42'];
  static override flags = flagsFrom({
    after: { description: 'Go on from the event that had this cursor.', value: 'CURSOR' },
  });

  async run(): Promise<void> {
    const { flags } = await this.parse(Events);
    for await (const event of this.nexus.events({ after: flags.after })) this.out.print(event, eventLines);
  }
}
