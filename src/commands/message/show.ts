import { NexusCommand, requiredArg } from '../../cli/command.js';
import { messageSheet } from '../../ui/messages.js';

export class MessageShow extends NexusCommand {
  static override summary = 'Show a message and its receipt.';
  static override examples = ['nexus message show m_4k9qz0x3b7wd'];
  static override args = { id: requiredArg("A message's id.") };

  async run(): Promise<void> {
    const { args } = await this.parse(MessageShow);
    this.out.print(await this.nexus.message(args.id), messageSheet);
  }
}
