import { NexusCommand, requiredArg } from '../../cli/command.js';
import { receipt } from '../../text/receipt.js';

export class MessageCancel extends NexusCommand {
  static override summary = 'Take back a message that is still queued, or not due yet.';
  static override examples = ['nexus message cancel m_4k9qz0x3b7wd'];
  static override args = { id: requiredArg("A message's id.") };

  async run(): Promise<void> {
    const { args } = await this.parse(MessageCancel);
    this.out.print(await this.nexus.cancel(args.id), receipt);
  }
}
