import { NexusCommand } from '../../../cli/command.js';
import { messageTable } from '../../../ui/messages.js';

export class DlqList extends NexusCommand {
  static override summary = 'List the messages that failed.';
  static override examples = ['nexus admin dlq list'];

  async run(): Promise<void> {
    await this.parse(DlqList);
    const messages = await this.nexus.calls.collect('deadLetters', {});
    this.out.print(messages, (_, paint) => messageTable(messages, paint, 'No dead letters.'));
  }
}
